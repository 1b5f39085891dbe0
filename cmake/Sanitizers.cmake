# Instruments the tests and the driver's host side. Code that is built on LLVM's headers is left out: the LLVM that it
# shares inline functions with is not instrumented, and it would take most of the build's time.
set(RUNNEL_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")
if(NOT RUNNEL_SANITIZE)
  return()
endif()

# The check of function types looks for a signature in front of the callee, and generated code has none.
set(sanitizer_flags -fsanitize=${RUNNEL_SANITIZE} -fno-sanitize=function -fno-sanitize-recover=all -O0 -gline-tables-only)
foreach(target support runtime api)
  target_compile_options(${target} PRIVATE ${sanitizer_flags})
endforeach()
file(GLOB host_sources src/cpu/*.cpp src/compiler/roomy_stack.cpp)
set_property(SOURCE ${host_sources} TARGET_DIRECTORY cpu compiler APPEND PROPERTY COMPILE_OPTIONS ${sanitizer_flags})
set_property(SOURCE ${host_sources} TARGET_DIRECTORY cpu compiler PROPERTY SKIP_PRECOMPILE_HEADERS ON)
target_link_options(support INTERFACE -fsanitize=${RUNNEL_SANITIZE})

add_compile_options(${sanitizer_flags})
add_link_options(-fsanitize=${RUNNEL_SANITIZE})
