runnel_room(simd PUBLIC llvm)
