# The toolchain of the portable build: conda-forge's Clang and libraries, on the headers and stubs of glibc 2.28.
get_filename_component(scripts_prefix ${CMAKE_CURRENT_LIST_DIR}/../build/conda/build ABSOLUTE)
set(RUNNEL_CONDA_PREFIX ${scripts_prefix} CACHE PATH "An environment with the packages of packaging/dependencies.txt")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES RUNNEL_CONDA_PREFIX)

set(RUNNEL_LLVM_ROOT ${RUNNEL_CONDA_PREFIX} CACHE PATH "")
set(CMAKE_C_COMPILER ${RUNNEL_CONDA_PREFIX}/bin/clang)
set(CMAKE_CXX_COMPILER ${RUNNEL_CONDA_PREFIX}/bin/clang++)
set(CMAKE_SYSROOT ${RUNNEL_CONDA_PREFIX}/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
set(CMAKE_PREFIX_PATH ${RUNNEL_CONDA_PREFIX})
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)

# Clang's own settings would have every program look for its libraries in the environment. Flags from an activated
# one would too, so these replace them.
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS "--no-default-config -isystem \"${RUNNEL_CONDA_PREFIX}/include\"" CACHE STRING "")
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS -fuse-ld=lld CACHE STRING "")
endforeach()
