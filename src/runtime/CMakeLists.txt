runnel_room(runtime PUBLIC support compiler)
