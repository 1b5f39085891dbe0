runnel_room(gpu PUBLIC compiler builtins PRIVATE simd llvm)
runnel_precompile(gpu standard llvm)
