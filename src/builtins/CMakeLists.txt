runnel_room(builtins)

# The packer runs only during the build, so it is no part of the room.
file(GLOB packer_sources pack/*.cpp)
get_target_property(room_sources builtins SOURCES)
list(REMOVE_ITEM room_sources ${packer_sources})
set_property(TARGET builtins PROPERTY SOURCES ${room_sources} embed.c)
add_executable(pack_builtins ${packer_sources})
target_link_libraries(pack_builtins PRIVATE llvm)
set_target_properties(pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(clang_headers ${RUNNEL_LLVM_ROOT}/lib/clang/22/include)
set(compile_opencl
    ${RUNNEL_LLVM_TOOLS}/clang -cc1 -x cl -triple spir64 -cl-std=CL3.0 -cl-ext=+all
    -D__opencl_c_named_address_space_builtins
    -O1 -disable-llvm-passes -disable-llvm-verifier -disable-lifetime-markers -disable-free -discard-value-names
    -no-enable-noundef-analysis -relaxed-aliasing -fwrapv -fwrapv-pointer -ffp-contract=off -cl-fp32-correctly-rounded-divide-sqrt
    -fno-convergent-functions -Wall -Werror
    -internal-isystem ${clang_headers} -I ${CMAKE_CURRENT_SOURCE_DIR})

# The full header, since defining one overload would hide the others that -fdeclare-opencl-builtins supplies.
add_custom_command(OUTPUT opencl-c.pch DEPENDS ${clang_headers}/opencl-c.h VERBATIM
                   COMMAND ${compile_opencl} -w -emit-pch -o opencl-c.pch ${clang_headers}/opencl-c.h)

macro(add_archive source name)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${stem}.archive DEPENDS ${source} opencl-c.pch pack_builtins DEPFILE ${stem}.d VERBATIM
    COMMAND ${compile_opencl} ${ARGN} -include-pch opencl-c.pch -dependency-file ${stem}.d -MT ${stem}.archive
            -emit-llvm -o ${stem}.ll ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMAND pack_builtins split ${stem}.archive ${stem}.ll
    COMMENT "Building built-ins ${name}")
  list(APPEND archives ${stem}.archive)
endmacro()

file(GLOB_RECURSE opencl_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(source ${opencl_sources})
  string(REPLACE "/" "." name ${source})
  if(source MATCHES "^real/")
    add_archive(${source} ${name}.float -DREAL_BITS=32)
    add_archive(${source} ${name}.double -DREAL_BITS=64)
  else()
    add_archive(${source} ${name})
  endif()
endforeach()
set(ir_source ${CMAKE_CURRENT_SOURCE_DIR}/beyond_the_language.ll)
add_custom_command(OUTPUT ir.archive DEPENDS ${ir_source} pack_builtins VERBATIM
                   COMMAND pack_builtins split ir.archive ${ir_source})
list(APPEND archives ir.archive)
add_custom_command(OUTPUT library.archive DEPENDS ${archives} pack_builtins VERBATIM
                   COMMAND pack_builtins merge library.archive ${archives})
set_source_files_properties(embed.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/library.archive
                                               COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")
