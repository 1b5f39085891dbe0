add_executable(path-tracer path_tracer.cpp)
target_compile_definitions(path-tracer PRIVATE KERNEL_FILE="${CMAKE_CURRENT_SOURCE_DIR}/path_tracer.cl")
target_link_libraries(path-tracer PRIVATE OpenCL stb)
