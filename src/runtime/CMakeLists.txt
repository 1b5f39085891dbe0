runnel_room(runtime PUBLIC support builtins compiler)
