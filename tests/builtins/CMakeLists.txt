file(GLOB sources CONFIGURE_DEPENDS *.cpp)
runnel_test(builtin-tests SOURCES ${sources})
target_compile_options(builtin-tests PRIVATE -O1)
target_compile_definitions(builtin-tests PRIVATE RUNNEL_LLVM_ROOT="${RUNNEL_LLVM_ROOT}")

# The library takes other paths on a CPU with no fused multiply-add, or no arithmetic in halves.
add_test(NAME builtins-on-oldest-cpu COMMAND builtin-tests --gtest_brief=1 --gtest_filter=Math.*:Vectors.Lengths*)
set_tests_properties(builtins-on-oldest-cpu PROPERTIES ENVIRONMENT RUNNEL_CPU=${RUNNEL_OLDEST_CPU} TIMEOUT 300)
