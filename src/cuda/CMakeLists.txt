runnel_room(cuda PUBLIC runtime gpu PRIVATE compiler llvm ${CMAKE_DL_LIBS})
runnel_precompile(cuda standard)
