# The benchmark's kernels, at small sizes, give the same results as with scalar code.
add_test(NAME bench.kernels_agree_with_width_1
         COMMAND python3 ${PROJECT_SOURCE_DIR}/bench/bench.py --build ${PROJECT_BINARY_DIR} --small --rounds 1 --seconds 0
                 ${PROJECT_BINARY_DIR}/vendors,RUNNEL_VECTOR_WIDTH=1)
add_test(NAME bench.reports COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_bench.py)
set_tests_properties(bench.reports PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/bench)
