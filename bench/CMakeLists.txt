add_executable(bench-runner runner.cpp)
# A static C++ library leaves each driver free to load the newer one that it ships with.
target_link_options(bench-runner PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(bench-runner PRIVATE OpenCL)
