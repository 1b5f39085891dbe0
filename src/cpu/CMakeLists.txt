runnel_room(cpu PUBLIC runtime PRIVATE compiler simd llvm)
runnel_precompile(cpu standard llvm)
