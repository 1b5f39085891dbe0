add_executable(capture-host host.cpp)
target_link_libraries(capture-host PRIVATE test_common)
add_library(faulty-layer MODULE faulty_layer.cpp ../common/layer_info.cpp)
set_target_properties(capture-host faulty-layer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                                                           LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

runnel_test(capture-tests SOURCES format_test.cpp record_test.cpp verdict_test.cpp LIBRARIES capture GTest::gmock)
target_compile_definitions(capture-tests PRIVATE C_COMPILER="${RUNNEL_TEST_CC}")
add_dependencies(capture-tests runnel-cli capture-host faulty-layer spirv_tests)
foreach(target capture-host capture-tests)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
