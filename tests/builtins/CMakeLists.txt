file(GLOB sources CONFIGURE_DEPENDS *.cpp)
runnel_test(builtin-tests SOURCES ${sources})
target_compile_options(builtin-tests PRIVATE -O1)
target_compile_definitions(builtin-tests PRIVATE RUNNEL_LLVM_ROOT="${RUNNEL_LLVM_ROOT}")
