runnel_test(collective_tests SOURCES groups_test.cpp memory_test.cpp ONE_PROCESS)
