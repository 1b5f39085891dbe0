runnel_room(server PRIVATE analysis compiler instrument cpu_target nvptx_target simd simplify llvm)
get_target_property(sources server SOURCES)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
set_target_properties(server PROPERTIES SOURCES "${sources}")

set(RUNNEL_COMPILER_BUILD_ID fast CACHE STRING "For the linker's --build-id. Only scripts/test-arm should set it")
add_executable(compiler-program main.cpp)
set_target_properties(compiler-program PROPERTIES OUTPUT_NAME runnel-compiler POSITION_INDEPENDENT_CODE OFF
                                                  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(compiler-program PRIVATE server cpu_target protocol)
# It starts in a few milliseconds only if there is nothing to relocate, and little to load.
target_link_options(compiler-program PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--as-needed
                    LINKER:--build-id=${RUNNEL_COMPILER_BUILD_ID},-z,keep-text-section-prefix)

# Tells the driver which compiler is its own. Whatever links `jit` links this too. It is a target apart, so that
# nothing waits to be compiled until the compiler is linked.
add_custom_command(OUTPUT identity.cpp DEPENDS compiler-program ${PROJECT_SOURCE_DIR}/cmake/CompilerIdentity.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:compiler-program> -DREADELF=${CMAKE_READELF}
                           -P ${PROJECT_SOURCE_DIR}/cmake/CompilerIdentity.cmake)
add_library(compiler_identity STATIC ${CMAKE_CURRENT_BINARY_DIR}/identity.cpp)
set_target_properties(compiler_identity PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
