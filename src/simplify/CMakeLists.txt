runnel_room(simplify PUBLIC protocol PRIVATE compiler clang)
runnel_precompile(simplify standard clang)
