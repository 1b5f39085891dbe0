set(RUNNEL_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM 22 and Clang 22 are installed")

find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)

# Static where possible, as a wheel may count on neither being installed.
find_library(RUNNEL_ZSTD NAMES libzstd.a zstd REQUIRED)
set(ZSTD_LIBRARY ${RUNNEL_ZSTD})
find_library(RUNNEL_STB NAMES libstb.a stb REQUIRED)
add_library(stb INTERFACE)
target_link_libraries(stb INTERFACE ${RUNNEL_STB})
find_library(RUNNEL_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)
add_library(boost_context INTERFACE)
target_link_libraries(boost_context INTERFACE ${RUNNEL_BOOST_CONTEXT})
find_library(RUNNEL_SPIRV_TOOLS NAMES libSPIRV-Tools.a SPIRV-Tools REQUIRED)
add_library(spirv_tools INTERFACE)
target_link_libraries(spirv_tools INTERFACE ${RUNNEL_SPIRV_TOOLS})
find_path(RUNNEL_SPIRV_GRAMMARS spirv.core.grammar.json PATH_SUFFIXES spirv/unified1 REQUIRED)

# Debian's CMake files tie Clang to the shared libLLVM, which would clash with another LLVM in the host process.
# The linker takes only the members that it needs from these archives.
file(GLOB llvm_archives ${RUNNEL_LLVM_ROOT}/lib/libLLVM*.a)
list(FILTER llvm_archives EXCLUDE REGEX "BOLT|Exegesis|Fuzz|TableGen")
if(NOT llvm_archives)
  message(FATAL_ERROR "No LLVM libraries under ${RUNNEL_LLVM_ROOT}: install llvm-22-dev, or set RUNNEL_LLVM_ROOT")
endif()
add_library(llvm INTERFACE)
target_include_directories(llvm SYSTEM INTERFACE ${RUNNEL_LLVM_ROOT}/include)
target_link_libraries(llvm INTERFACE ${llvm_archives} ${RUNNEL_LLVM_ROOT}/lib/libPolly.a
                      ${RUNNEL_LLVM_ROOT}/lib/libPollyISL.a ZLIB::ZLIB ${ZSTD_LIBRARY} Threads::Threads)

file(GLOB clang_archives ${RUNNEL_LLVM_ROOT}/lib/libclang[A-Z]*.a)
list(FILTER clang_archives EXCLUDE REGEX "Tidy|Daemon")
add_library(clang INTERFACE)
target_link_libraries(clang INTERFACE ${clang_archives} llvm)

add_compile_definitions(CL_TARGET_OPENCL_VERSION=300)
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2)
  add_compile_definitions(CL_USE_DEPRECATED_OPENCL_${version}_APIS)
endforeach()
