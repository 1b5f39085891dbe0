runnel_test(support-tests ONE_PROCESS SOURCES support_test.cpp LIBRARIES support)
target_compile_options(support-tests PRIVATE -O0)
