runnel_room(cpu PUBLIC runtime PRIVATE jit)
runnel_precompile(cpu standard)
