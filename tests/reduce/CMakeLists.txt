foreach(class Miscompiles OtherFaults Manners)
  string(TOLOWER ${class} name)
  add_test(NAME reduce.${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_reduce.py ${class})
  set_tests_properties(reduce.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "RUNNEL_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/debug;CC=${RUNNEL_TEST_CC}")
endforeach()
