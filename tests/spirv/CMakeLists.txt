add_compile_options(-O0)

foreach(option O0 O2 g)
  add_custom_command(OUTPUT ${option}.spv DEPENDS kernels.cl VERBATIM
                     COMMAND ${RUNNEL_LLVM_TOOLS}/clang -c --target=spirv64 -cl-std=CL3.0 -O0 -${option}
                             ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o ${option}.spv)
  list(APPEND modules ${CMAKE_CURRENT_BINARY_DIR}/${option}.spv)
endforeach()
set(assembler spirv_tools)
if(RUNNEL_CONDA_PREFIX) # The bundled copy would bring a second C++ library, beside GoogleTest's.
  set(assembler ${RUNNEL_CONDA_PREFIX}/lib/libSPIRV-Tools.so)
endif()
runnel_test(spirv_tests SOURCES spirv_test.cpp mutation_test.cpp modules.cpp LIBRARIES ${assembler} GTest::gmock)
set_source_files_properties(modules.cpp PROPERTIES OBJECT_DEPENDS "${modules}" SKIP_PRECOMPILE_HEADERS ON
                            COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR};-Wno-c23-extensions")

add_library(through-spirv MODULE through_spirv.cpp ../common/command.cpp ../common/layer_info.cpp)
target_include_directories(through-spirv PRIVATE ..)
set_target_properties(through-spirv PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
