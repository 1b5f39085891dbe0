file(GLOB sources CONFIGURE_DEPENDS *.cpp)
runnel_test(scenarios SOURCES ${sources} LIBRARIES png)
target_compile_options(scenarios PRIVATE -O0)
add_dependencies(scenarios runnel-cli path-tracer)
