runnel_test(rank_tests SOURCES rank_test.cpp LIBRARIES support ONE_PROCESS)
target_compile_options(rank_tests PRIVATE -O0)

foreach(name mpi dask)
  add_test(NAME clusters.${name} COMMAND ${RUNNEL_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(clusters.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "RUNNEL_BUILD_DIR=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/debug")
endforeach()
