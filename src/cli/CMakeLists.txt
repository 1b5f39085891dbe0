file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(runnel-cli ${sources})
set_target_properties(runnel-cli PROPERTIES OUTPUT_NAME runnel)
# None of this is hot, and optimising CLI11 takes long.
target_compile_options(runnel-cli PRIVATE -O0)
runnel_precompile(runnel-cli standard)
target_link_libraries(runnel-cli PRIVATE check capture reduce jit compiler_identity support ${CMAKE_DL_LIBS})
# Only the replayer's side of `capture` calls the ICD loader. Without it, `runnel doctor` starts where there is none.
target_link_options(runnel-cli PRIVATE LINKER:--as-needed)
add_dependencies(runnel-cli driver record-layer replayer)

# ccache does not see what #embed reads, so the command must change with it.
foreach(script debug.py debug_editor.py)
  file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/${script} hash)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  set_property(SOURCE debug.cpp APPEND PROPERTY COMPILE_DEFINITIONS EMBEDDED_${hash})
endforeach()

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
