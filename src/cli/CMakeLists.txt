file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(runnel-cli ${sources})
set_target_properties(runnel-cli PROPERTIES OUTPUT_NAME runnel SKIP_BUILD_RPATH ON) # It must see the loader that programs see.
# None of this is hot, and optimising CLI11 takes long.
target_compile_options(runnel-cli PRIVATE -O0)
runnel_precompile(runnel-cli standard)
target_link_libraries(runnel-cli PRIVATE check capture reduce jit compiler_identity support ${CMAKE_DL_LIBS})
# Only the replayer's side of `capture` calls the ICD loader. Without it, `runnel doctor` starts where there is none.
target_link_options(runnel-cli PRIVATE LINKER:--as-needed)
add_dependencies(runnel-cli driver record-layer replayer)

runnel_embeds(debug.cpp debug.py debug_editor.py)
runnel_embeds(profile/html_view.cpp ../support/palette.css profile/page.css)

# Man pages and completion scripts, in build/share.
file(GLOB generator manuals/*.py)
function(runnel_manuals target name)
  add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/share/man/man1/${name}.1 DEPENDS ${target} ${generator} VERBATIM
    COMMAND ${RUNNEL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/manuals/make_manuals.py $<TARGET_FILE:${target}>
            ${PROJECT_BINARY_DIR}/share ${PROJECT_VERSION})
endfunction()
runnel_manuals(runnel-cli runnel)
runnel_manuals(brcc brcc)
add_custom_target(manuals ALL DEPENDS ${PROJECT_BINARY_DIR}/share/man/man1/runnel.1
                                      ${PROJECT_BINARY_DIR}/share/man/man1/brcc.1)
