find_package(GTest REQUIRED)
include(GoogleTest)

# The Python for which scripts/test installs PyOpenCL and Dask, whatever the PATH says.
set(RUNNEL_TEST_PYTHON /usr/bin/python3)
set(RUNNEL_TEST_CC ${CMAKE_C_COMPILER})
if(RUNNEL_CONDA_PREFIX)
  set(RUNNEL_TEST_PYTHON ${RUNNEL_CONDA_PREFIX}/../test/bin/python3)
elseif(CMAKE_CROSSCOMPILING)
  set(RUNNEL_TEST_PYTHON ${CMAKE_SYSROOT}/usr/bin/python3)
  set(RUNNEL_TEST_CC cc) # scripts/test-arm provides it.
endif()

if(RUNNEL_CONDA_PREFIX)
  set(CMAKE_BUILD_RPATH ${bundled} ${RUNNEL_CONDA_PREFIX}/lib) # For its C++ library.
endif()

# Values of RUNNEL_CPU that any host covers, or nearly any.
set(RUNNEL_OLDEST_CPU x86-64)
set(RUNNEL_COMMON_CPU x86-64-v3)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(RUNNEL_OLDEST_CPU aarch64)
  set(RUNNEL_COMMON_CPU neoverse-n1)
endif()

# runnel_test(NAME SOURCES file... [LIBRARIES target...] [ONE_PROCESS] [PREFIX text])
# Declares a GoogleTest program that reaches this build's driver through tests/common. ctest runs each test in a
# process of its own, unless ONE_PROCESS asks for a single entry, which suits hundreds of very short tests.
function(runnel_test name)
  cmake_parse_arguments(TEST "ONE_PROCESS" "PREFIX" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${TEST_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_link_libraries(${name} PRIVATE test_main ${TEST_LIBRARIES})
  list(LENGTH TEST_SOURCES count)
  if(count GREATER 2)
    runnel_precompile(${name} standard test)
  endif()
  if(TARGET driver)
    add_dependencies(${name} driver)
  endif()
  if(TEST_ONE_PROCESS)
    add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  else()
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX "${TEST_PREFIX}"
                         PROPERTIES TIMEOUT 300)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
