find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
runnel_room(capture PUBLIC support PRIVATE zstd OpenCL)
runnel_precompile(capture standard)
get_target_property(sources capture SOURCES)
list(FILTER sources EXCLUDE REGEX "/src/capture/programs/")
set_target_properties(capture PROPERTIES SOURCES "${sources}")
set_source_files_properties(extract/c_program.cpp PROPERTIES COMPILE_OPTIONS -Wno-c23-extensions
                                                             SKIP_PRECOMPILE_HEADERS ON)

runnel_embeds(extract/c_program.cpp extract/support.c.in)

# Both share a process with other vendors' drivers, some of which need a newer C++ library than the system's.
set(own_runtime -static-libstdc++ -static-libgcc LINKER:--exclude-libs=ALL,--as-needed)

add_library(record-layer SHARED programs/layer.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/programs/layer.map)
set_target_properties(record-layer PROPERTIES OUTPUT_NAME runnel-record LINK_DEPENDS ${exports})
target_link_libraries(record-layer PRIVATE capture)
target_link_options(record-layer PRIVATE ${own_runtime} LINKER:--version-script=${exports},-z,nodelete)

add_executable(replayer programs/replayer.cpp)
set_target_properties(replayer PROPERTIES OUTPUT_NAME runnel-replayer RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(replayer PRIVATE capture)
add_dependencies(replayer bridge)
target_link_options(replayer PRIVATE ${own_runtime})
