add_executable(launcher launcher.cpp)
set_target_properties(launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_options(launcher PRIVATE -O0)
target_link_libraries(launcher PRIVATE test_common)
add_dependencies(launcher runnel-cli)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ tools. name ${name})
  add_test(NAME ${name} COMMAND ${RUNNEL_TEST_PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
                       "RUNNEL_BUILD_DIR=${PROJECT_BINARY_DIR};RUNNEL_OLDEST_CPU=${RUNNEL_OLDEST_CPU}")
endforeach()

# Debuggable code has its own barriers, sub-groups and work-item functions, and must give the same results.
foreach(suite cases collective_tests)
  add_test(NAME ${suite}.debuggable COMMAND ${suite} --gtest_brief=1)
  set_tests_properties(${suite}.debuggable PROPERTIES ENVIRONMENT "RUNNEL_BUILD_OPTIONS=-g -cl-opt-disable")
endforeach()
