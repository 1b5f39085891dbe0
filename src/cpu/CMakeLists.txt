runnel_room(cpu PUBLIC runtime PRIVATE check compiler simd llvm)
runnel_precompile(cpu standard llvm)
