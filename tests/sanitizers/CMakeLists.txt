# tests/api again, on drivers whose host side is instrumented. scripts/sanitize builds and runs them, as they need
# libclang-rt-22-dev. The compiler is that of the ordinary build.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
set(src ${PROJECT_SOURCE_DIR}/src)
set(tests ${PROJECT_SOURCE_DIR}/tests)
file(GLOB host_side CONFIGURE_DEPENDS ${src}/api/*.cpp ${src}/runtime/*.cpp ${src}/jit/*.cpp ${src}/devices/cpu/*.cpp)
file(GLOB guest_sources CONFIGURE_DEPENDS ${tests}/api/guest/*.cpp)
add_custom_target(sanitized)

function(runnel_sanitized name sanitizers)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_library(driver-${name} SHARED EXCLUDE_FROM_ALL ${host_side})
  target_link_libraries(driver-${name} PRIVATE api jit compiler_identity check cpu cuda)
  # The sanitizers intercept `new` and the guards of statics, which a C++ library of the driver's own would hide.
  target_link_options(driver-${name} PRIVATE $<FILTER:$<TARGET_PROPERTY:driver,LINK_OPTIONS>,EXCLUDE,static-libstdc>)
  set_target_properties(driver-${name} PROPERTIES OUTPUT_NAME runnel LIBRARY_OUTPUT_DIRECTORY ${folder})
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/lib/runnel-compiler ${folder}/runnel-compiler SYMBOLIC)
  runnel_precompile(driver-${name} standard)
  file(GENERATE OUTPUT ${folder}/vendors/runnel.icd CONTENT "$<TARGET_FILE:driver-${name}>\n")

  # This copy of the harness finds that driver.
  add_library(harness-${name} OBJECT EXCLUDE_FROM_ALL ${tests}/common/harness.cpp)
  target_include_directories(harness-${name} PUBLIC ${tests})
  target_compile_definitions(harness-${name} PUBLIC RUNNEL_BUILD_DIR="${folder}")
  add_executable(api_guest-${name} EXCLUDE_FROM_ALL ${guest_sources})
  target_link_libraries(api_guest-${name} PRIVATE harness-${name} OpenCL)
  add_executable(api_tests-${name} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:api_test_cases>)
  target_link_libraries(api_tests-${name} PRIVATE harness-${name} test_main)

  foreach(target driver harness api_guest api_tests)
    # The check of function types looks for a signature in front of the callee, and generated code has none.
    target_compile_options(${target}-${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize=function
                                                     -fno-sanitize-recover=all -O0 -gline-tables-only)
    target_link_options(${target}-${name} PRIVATE -fsanitize=${sanitizers})
    set_target_properties(${target}-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    add_dependencies(sanitized ${target}-${name})
  endforeach()

  add_test(NAME sanitize.${name}.api CONFIGURATIONS Instrumented COMMAND api_tests-${name} --gtest_brief=1)
  foreach(situation from_static_destructor signals_untouched floating_point_traps idle no_children killed_compilers)
    add_test(NAME sanitize.${name}.${situation} CONFIGURATIONS Instrumented COMMAND api_guest-${name} ${situation})
  endforeach()
endfunction()

runnel_sanitized(asan address,undefined)
runnel_sanitized(tsan thread)
