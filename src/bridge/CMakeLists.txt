add_library(bridge MODULE bridge.c)
set_target_properties(bridge PROPERTIES OUTPUT_NAME runnel-khronos)
target_link_libraries(bridge PRIVATE ${CMAKE_DL_LIBS})
# Its function has the name of one of the loader's.
target_link_options(bridge PRIVATE LINKER:-Bsymbolic)
