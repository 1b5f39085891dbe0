runnel_room(reduce PUBLIC capture PRIVATE jit)
runnel_precompile(reduce standard)
# All its time is spent in other processes.
target_compile_options(reduce PRIVATE -O1)
