cmake_minimum_required(VERSION 3.25)
project(Runnel VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)

foreach(room support builtins compiler simd runtime cpu api cli)
  add_subdirectory(src/${room})
endforeach()
include(cmake/Sanitizers.cmake)
add_subdirectory(examples)
add_subdirectory(bench)

option(RUNNEL_BUILD_TESTS "Build the tests" ON)
if(RUNNEL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
