file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(random-kernels ${sources})
# Generating a kernel takes far less time than compiling it, so optimising this program would only slow the build.
target_compile_options(random-kernels PRIVATE -O0)
runnel_precompile(random-kernels standard)
# These fill the buffers.
set_source_files_properties(execute.cpp generator/test_case.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
# With its own C++ library it runs from a bare copy, and leaves another driver free to load a newer one.
target_link_options(random-kernels PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(random-kernels PRIVATE support OpenCL)
add_dependencies(random-kernels driver)

# Short kernels at every width, then any kernels under each configuration in turn.
foreach(width 2 4 8 16 32 64)
  list(APPEND every_width --config RUNNEL_VECTOR_WIDTH=${width})
endforeach()
foreach(seeds 1001-1350 1351-1700)
  add_test(NAME random.every_width_${seeds} COMMAND random-kernels --seeds ${seeds} --longest 3000 ${every_width})
endforeach()
foreach(seeds 1-100 101-200)
  add_test(NAME random.seeds_${seeds} COMMAND random-kernels --seeds ${seeds} --sample 1)
endforeach()
# Hot code in random layouts. Seed 60421 has vectors of three bytes, which must not be packed.
add_test(NAME random.hot_layouts COMMAND random-kernels --seeds 60411-60430 --longest 6000
                                         --config RUNNEL_LAYOUT_SEED=7,RUNNEL_SPECIALISE=always)

# The comparison can fail: these macros change what a kernel computes, and send its stores far out of bounds.
# The first seed is a short kernel with an atomic, which is quick to shrink.
set(sabotage random-kernels --max-failures 1 --config)
add_test(NAME random.reports_a_wrong_result COMMAND ${sabotage} RUNNEL_BUILD_OPTIONS=-Datomic_add=atomic_sub
         --seeds 396-460 --shrink)
set_tests_properties(random.reports_a_wrong_result PROPERTIES
                     PASS_REGULAR_EXPRESSION "the results differ.*atomic_add.*Rerun: .* --cuts [0-9,]+\n")
add_test(NAME random.reports_a_crash COMMAND ${sabotage} "RUNNEL_BUILD_OPTIONS=-Dget_global_id=0x40000000+get_global_id"
         --seeds 1-10 --max-failures 10 --brief)
set_tests_properties(random.reports_a_crash PROPERTIES PASS_REGULAR_EXPRESSION "it crashed: Segmentation fault")
