runnel_room(analysis PUBLIC support PRIVATE compiler simd cpu gpu cuda llvm)
runnel_precompile(analysis standard llvm)
