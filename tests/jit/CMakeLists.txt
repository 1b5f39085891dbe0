runnel_test(jit_tests ONE_PROCESS SOURCES policy_test.cpp trial_test.cpp ${PROJECT_SOURCE_DIR}/src/jit/trial.cpp
            LIBRARIES GTest::gmock)
target_include_directories(jit_tests PRIVATE ${PROJECT_BINARY_DIR}/rooms/jit)
set_tests_properties(jit_tests PROPERTIES ENVIRONMENT RUNNEL_LOG=1)
runnel_test(core_share ONE_PROCESS SOURCES core_share_test.cpp LIBRARIES jit)
