file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(random-kernels ${sources})
# Generating a kernel takes far less time than compiling it, so optimising this program would only slow the build.
target_compile_options(random-kernels PRIVATE -O0)
# With its own C++ library it runs from a bare copy, and leaves another driver free to load a newer one.
target_link_options(random-kernels PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(random-kernels PRIVATE support OpenCL)
add_dependencies(random-kernels driver)

foreach(seeds 1-100 101-200)
  add_test(NAME random.seeds_${seeds} COMMAND random-kernels --seeds ${seeds} --sample 1)
endforeach()
