runnel_test(collective_tests SOURCES convergence_test.cpp groups_test.cpp intel_test.cpp memory_test.cpp ONE_PROCESS)
