cmake_minimum_required(VERSION 3.25)
project(Runnel VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Rooms.cmake)
include(cmake/Precompile.cmake)

# GoogleTest is a shared library there, so the tests cannot have a C++ library of their own.
get_directory_property(test_link_options LINK_OPTIONS)
if(RUNNEL_CONDA_PREFIX)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-static-libstdc++> LINKER:--strip-debug) # Its archive has 10 MB of that.
endif()

# From the bottom up: what both sides share, the compiler's process, the driver, and the tools.
foreach(room support protocol libcuda
             builtins ir validator compiler simd instrument targets/cpu targets/gpu targets/nvptx targets/amdgpu analysis
             simplify server
             runtime jit devices/check devices/cpu devices/cuda api
             bridge capture reduce brook cli)
  add_subdirectory(src/${room})
endforeach()
add_subdirectory(editors)
add_subdirectory(examples)
add_subdirectory(bench)
include(cmake/Install.cmake)

option(RUNNEL_BUILD_TESTS "Build the tests" ON)
if(RUNNEL_BUILD_TESTS)
  enable_testing()
  set_directory_properties(PROPERTIES LINK_OPTIONS "${test_link_options}")
  add_subdirectory(tests)
endif()
