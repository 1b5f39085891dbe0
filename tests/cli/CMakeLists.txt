foreach(name docs doctor help progress tutorial)
  add_test(NAME cli.${name} COMMAND ${RUNNEL_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "RUNNEL_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/debug")
endforeach()
