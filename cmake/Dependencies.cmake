set(RUNNEL_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM 22 and Clang 22 are installed")
set(RUNNEL_LLVM_TOOLS ${RUNNEL_LLVM_ROOT}/bin CACHE PATH "Where the programs of that LLVM are")
find_program(RUNNEL_PYTHON python3 REQUIRED)

find_package(Threads REQUIRED)
if(RUNNEL_CONDA_PREFIX)
  include(cmake/Portable.cmake)
endif()

# runnel_library(TARGET VARIABLE NAME): static where possible, as a package may count on none of them being installed.
function(runnel_library target variable name)
  find_library(${variable} NAMES lib${name}.a ${name} REQUIRED)
  add_library(${target} INTERFACE)
  target_link_libraries(${target} INTERFACE ${${variable}} ${ARGN})
endfunction()
runnel_library(zlib RUNNEL_ZLIB z)
runnel_library(zstd RUNNEL_ZSTD zstd)
runnel_library(png RUNNEL_PNG png zlib)
runnel_library(spirv_tools RUNNEL_SPIRV_TOOLS SPIRV-Tools)
runnel_library(OpenCL RUNNEL_LOADER OpenCL)
find_path(RUNNEL_SPIRV_GRAMMARS spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)

# Debian's CMake files tie Clang to the shared libLLVM, which would clash with another LLVM in the host process.
# The linker takes only the members that it needs from these archives.
file(GLOB llvm_archives ${RUNNEL_LLVM_ROOT}/lib/libLLVM*.a ${RUNNEL_LLVM_ROOT}/lib/libPolly*.a)
list(FILTER llvm_archives EXCLUDE REGEX "BOLT|Exegesis|Fuzz|TableGen")
if(NOT llvm_archives)
  message(FATAL_ERROR "No LLVM libraries under ${RUNNEL_LLVM_ROOT}: install llvm-22-dev, or set RUNNEL_LLVM_ROOT")
endif()
add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${RUNNEL_LLVM_ROOT}/include)
target_link_libraries(llvm INTERFACE ${llvm_archives} zlib zstd Threads::Threads)

file(GLOB clang_archives ${RUNNEL_LLVM_ROOT}/lib/libclang[A-Z]*.a)
list(FILTER clang_archives EXCLUDE REGEX "Tidy|Daemon")
add_library(clang INTERFACE)
target_link_libraries(clang INTERFACE ${clang_archives} llvm)

add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()

# runnel_uses_bindings(SOURCE): with exceptions on, conda-forge's opencl.hpp does not compile as C++20.
function(runnel_uses_bindings source)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-std=c++17;-Wno-c++20-extensions")
endfunction()
