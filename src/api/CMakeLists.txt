runnel_room(api PUBLIC runtime PRIVATE jit check cpu cuda)
runnel_precompile(api standard)

add_library(driver SHARED $<TARGET_OBJECTS:api>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(driver PROPERTIES OUTPUT_NAME runnel LINK_DEPENDS ${exports})
target_link_libraries(driver PRIVATE runtime jit compiler_identity check cpu cuda)
target_link_options(driver PRIVATE
  LINKER:--version-script=${exports},--exclude-libs=ALL,-Bsymbolic,--as-needed
  LINKER:-z,nodelete,--wrap=__cxa_atexit)
# A host may replace `new` for the libraries that it loads, while the C++ library's own `delete` stays as it was.
target_link_options(driver PRIVATE -static-libstdc++)
if(NOT RUNNEL_CONDA_PREFIX)
  target_link_options(driver PRIVATE LINKER:-z,pack-relative-relocs) # Needs glibc 2.36.
endif()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/runnel.icd CONTENT "$<TARGET_FILE:driver>\n")
