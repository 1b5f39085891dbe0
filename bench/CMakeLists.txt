add_executable(bench-runner runner.cpp)
# A static C++ library leaves each driver free to load the newer one that it ships with.
target_link_options(bench-runner PRIVATE -static-libstdc++ -static-libgcc)
target_link_libraries(bench-runner PRIVATE OpenCL)

add_executable(bench-brook brook/main.cpp brook/readers.cpp)
brook_add_sources(bench-brook brook/kernels.br)
target_link_libraries(bench-brook PRIVATE OpenCL Threads::Threads)
add_dependencies(bench-brook driver)
runnel_uses_bindings(brook/main.cpp)

add_executable(bench-transfers transfers.cpp)
target_link_libraries(bench-transfers PRIVATE OpenCL)
