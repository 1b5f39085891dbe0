runnel_room(runtime PUBLIC support builtins compiler)
runnel_precompile(runtime standard)
