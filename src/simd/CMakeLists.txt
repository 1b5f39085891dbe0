runnel_room(simd PUBLIC llvm)
runnel_precompile(simd llvm)
