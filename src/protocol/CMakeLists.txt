runnel_room(protocol PUBLIC support)
runnel_precompile(protocol standard)

# Debian 12 has BLAKE3's C library only inside LLVM's archive. It stands alone there, with a prefix on its names.
set(archive ${RUNNEL_LLVM_ROOT}/lib/libLLVMSupport.a)
add_custom_command(
  OUTPUT blake3.o DEPENDS ${archive} VERBATIM
  COMMAND ${RUNNEL_LLVM_TOOLS}/ld.lld -r -u llvm_blake3_hasher_init ${archive} -o prefixed.o
  COMMAND ${RUNNEL_LLVM_TOOLS}/llvm-nm -j prefixed.o | sed -n [[s/^\(_*\)llvm_\(.*\)/& \1\2/Ip]] | sort -u > names
  COMMAND ${RUNNEL_LLVM_TOOLS}/llvm-objcopy --redefine-syms=names prefixed.o blake3.o)
target_sources(protocol PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/blake3.o)
set_source_files_properties(digest.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${RUNNEL_LLVM_ROOT}/include")
