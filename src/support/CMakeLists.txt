runnel_room(support PUBLIC Threads::Threads)
target_compile_definitions(support PUBLIC RUNNEL_VERSION="${PROJECT_VERSION}")
