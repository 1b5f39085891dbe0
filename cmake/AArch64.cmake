# The toolchain that builds for AArch64 on x86-64, with the Debian packages that scripts/test-arm unpacks.
get_filename_component(sysroot ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64/root ABSOLUTE)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT ${sysroot})
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(language C CXX)
  set(CMAKE_${language}_COMPILER_TARGET aarch64-linux-gnu)
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_CROSSCOMPILING_EMULATOR env) # The kernel starts qemu, in the script's namespace.

set(RUNNEL_LLVM_ROOT ${sysroot}/usr/lib/llvm-22 CACHE PATH "")
set(RUNNEL_LLVM_TOOLS /usr/lib/llvm-22/bin CACHE PATH "")
