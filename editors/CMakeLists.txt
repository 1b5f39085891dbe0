# What editors need, in build/share/runnel/editors.
set(folder ${PROJECT_BINARY_DIR}/share/runnel/editors)
configure_file(clangd/runnel.h ${folder}/clangd/runnel.h COPYONLY)
configure_file(../src/compiler/front_end/prelude_additions.h ${folder}/clangd/prelude_additions.h COPYONLY)
configure_file(helix/languages.toml ${folder}/helix/languages.toml COPYONLY)

file(GLOB extension CONFIGURE_DEPENDS vscode/extension/*)
add_custom_command(OUTPUT ${folder}/runnel.vsix DEPENDS ${extension} VERBATIM
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/vscode
                   COMMAND ${CMAKE_COMMAND} -E tar cf ${folder}/runnel.vsix --format=zip --mtime=2000-01-01 extension)
add_custom_target(editors ALL DEPENDS ${folder}/runnel.vsix)
add_dependencies(runnel-cli editors)
