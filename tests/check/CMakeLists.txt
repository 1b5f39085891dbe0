# A process has one set of checks, so each set has a process of its own.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(checker_test ${sources})
set_target_properties(checker_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(checker_test PRIVATE kept_programs support GTest::gtest GTest::gmock)
target_compile_options(checker_test PRIVATE -O0 -gline-tables-only) # Reports name the lines of the host too.
runnel_precompile(checker_test standard test)
add_dependencies(checker_test driver runnel-cli)

add_test(NAME checker.all COMMAND checker_test --gtest_brief=1 --gtest_filter=-Screen*)
add_test(NAME checker.memory_alone COMMAND checker_test --gtest_brief=1 --gtest_filter=Memory*)
add_test(NAME checker.rules_alone COMMAND checker_test --gtest_brief=1 --gtest_filter=Arithmetic*:Builtins*)
# With a seed the checker keeps the calls of `noinline` functions, and others at random.
add_test(NAME checker.across_calls COMMAND checker_test --gtest_brief=1 --gtest_filter=Calls*:Memory*:Uninitialised*)
set_tests_properties(checker.across_calls PROPERTIES TIMEOUT 600 ENVIRONMENT "RUNNEL_CHECK=all;RUNNEL_LAYOUT_SEED=3")
set_tests_properties(checker.all PROPERTIES TIMEOUT 600 ENVIRONMENT RUNNEL_CHECK=all)
set_tests_properties(checker.memory_alone PROPERTIES TIMEOUT 600 ENVIRONMENT RUNNEL_CHECK=memory,division)
set_tests_properties(checker.rules_alone PROPERTIES TIMEOUT 600 ENVIRONMENT RUNNEL_CHECK=arithmetic,builtins)

# These read the log, to see that a screen has passed a launch.
add_test(NAME checker.screen COMMAND checker_test --gtest_brief=1 --gtest_filter=Screen*)
add_test(NAME checker.screen_in_hot_code COMMAND checker_test --gtest_brief=1 --gtest_filter=Screen*)
set_tests_properties(checker.screen PROPERTIES TIMEOUT 600 ENVIRONMENT "RUNNEL_CHECK=all;RUNNEL_LOG=1")
set_tests_properties(checker.screen_in_hot_code PROPERTIES TIMEOUT 600 ENVIRONMENT
                     "RUNNEL_CHECK=all;RUNNEL_LOG=1;RUNNEL_SPECIALISE=always;RUNNEL_THREADS=4;SCREEN_SEEDS=61-120")

runnel_test(interval_tests ONE_PROCESS SOURCES intervals/interval_test.cpp LIBRARIES check)
