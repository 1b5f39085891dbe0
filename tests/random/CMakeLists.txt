file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(random-kernels ${sources})
# Generating a kernel takes far less time than compiling it, so optimising this program would only slow the build.
target_compile_options(random-kernels PRIVATE -O0)
runnel_precompile(random-kernels standard)
# These fill the buffers, and run the oracle's instructions.
set_source_files_properties(execute.cpp generator/test_case.cpp oracle/arithmetic.cpp oracle/emitter.cpp oracle/machine.cpp
                            PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
# With its own C++ library it runs from a bare copy, and leaves another driver free to load a newer one.
target_link_options(random-kernels PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(random-kernels PRIVATE support OpenCL)
add_dependencies(random-kernels driver)

# Each kernel runs under one of the configurations, which take turns.
foreach(seeds 201-400 401-600 601-800)
  add_test(NAME random.seeds_${seeds} COMMAND random-kernels --seeds ${seeds} --sample 1 --with RUNNEL_VERIFY_IR=1)
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # AMD's processors get no gathers unless they have AVX-512, so Skylake's code is asked for by name.
  add_test(NAME random.gathers COMMAND random-kernels --seeds 1-200 --sample 1 --with RUNNEL_CPU=skylake)
endif()
add_test(NAME random.oldest_cpu COMMAND random-kernels --seeds 801-1000 --longest 4000 --sample 1
                                        --with RUNNEL_CPU=${RUNNEL_OLDEST_CPU})

# The comparison can fail: these macros change what a kernel computes, and send its stores far out of bounds.
# The first seed is a short kernel with an atomic, which is quick to shrink.
set(sabotage random-kernels --max-failures 1 --config)
add_test(NAME random.reports_a_wrong_result COMMAND ${sabotage} RUNNEL_BUILD_OPTIONS=-Datomic_add=atomic_sub
         --seeds 25-100 --shrink)
set_tests_properties(random.reports_a_wrong_result PROPERTIES
                     PASS_REGULAR_EXPRESSION "the results differ.*atomic_add.*Rerun: .* --cuts [0-9,]+\n")
add_test(NAME random.reports_a_crash COMMAND ${sabotage} "RUNNEL_BUILD_OPTIONS=-Dget_global_id=0x40000000+get_global_id"
         --seeds 1-10 --max-failures 10 --brief)
set_tests_properties(random.reports_a_crash PROPERTIES PASS_REGULAR_EXPRESSION "it crashed: Segmentation fault")
