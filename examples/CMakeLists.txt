add_executable(path-tracer path_tracer.cpp)
target_compile_options(path-tracer PRIVATE -Wno-c23-extensions) # For #embed.
target_link_libraries(path-tracer PRIVATE OpenCL png)
runnel_embeds(path_tracer.cpp path_tracer.cl)
runnel_uses_bindings(path_tracer.cpp)
