add_executable(runnel-opt opt.cpp ir_stages.cpp simd_stages.cpp cpu_stages.cpp gpu_stages.cpp)
target_link_libraries(runnel-opt PRIVATE ir simd cpu_target nvptx_target llvm)
# It starts once for each file, and would spend most of that time on relocations.
target_link_options(runnel-opt PRIVATE -no-pie)
set_target_properties(runnel-opt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
runnel_precompile(runnel-opt llvm)

find_program(FILE_CHECK FileCheck PATHS ${RUNNEL_LLVM_TOOLS} ${RUNNEL_LLVM_ROOT}/libexec/llvm NO_DEFAULT_PATH REQUIRED)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.ll)
foreach(file ${files})
  string(REGEX REPLACE "(.*)/(.*)\\.ll" "passes.\\1.\\2" name ${file})
  add_test(NAME ${name} COMMAND bash -o pipefail -c "\"$0\" \"$1\" | \"$2\" \"$1\""
                                $<TARGET_FILE:runnel-opt> ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${FILE_CHECK})
endforeach()
