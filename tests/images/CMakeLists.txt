runnel_test(image_tests SOURCES commands_test.cpp kernels_test.cpp objects_test.cpp reference.cpp ONE_PROCESS)
