runnel_room(cpu PUBLIC runtime PRIVATE compiler simd llvm)
