add_library(validator MODULE validator.cpp)
set_target_properties(validator PROPERTIES OUTPUT_NAME runnel-validator)
target_link_libraries(validator PRIVATE spirv_tools)
target_link_options(validator PRIVATE LINKER:--exclude-libs=ALL)

set(door ${PROJECT_BINARY_DIR}/rooms/validator)
file(MAKE_DIRECTORY ${door})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${door}/validator SYMBOLIC)
