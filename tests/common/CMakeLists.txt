add_library(test_common STATIC harness.cpp command.cpp)
target_include_directories(test_common PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(test_common PUBLIC RUNNEL_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                              RUNNEL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_common PUBLIC OpenCL)

add_library(kept_programs STATIC kept_programs.cpp)
target_link_libraries(kept_programs PUBLIC test_common)
target_link_options(kept_programs INTERFACE LINKER:--wrap=clCreateKernel)

add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC kept_programs GTest::gtest)
