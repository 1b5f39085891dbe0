runnel_room(compiler PUBLIC protocol PRIVATE ir clang ${CMAKE_DL_LIBS})
add_dependencies(compiler validator)
target_include_directories(compiler PRIVATE ${PROJECT_BINARY_DIR}/rooms/validator)
runnel_precompile(compiler standard llvm)
set_source_files_properties(front_end/prelude.cpp PROPERTIES
                            COMPILE_OPTIONS "--embed-dir=${RUNNEL_LLVM_ROOT}/lib/clang/22/include;-Wno-c23-extensions")
set_source_files_properties(spirv/grammar.cpp PROPERTIES
                            COMPILE_OPTIONS "--embed-dir=${RUNNEL_SPIRV_GRAMMARS};-Wno-c23-extensions")
runnel_embeds(front_end/prelude.cpp front_end/prelude_additions.h)
