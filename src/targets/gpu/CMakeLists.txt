runnel_room(gpu_target PUBLIC ir builtins PRIVATE llvm PRIVATE simd)
runnel_precompile(gpu_target standard llvm)
