runnel_room(check PUBLIC runtime PRIVATE compiler llvm)
runnel_precompile(check standard llvm)
