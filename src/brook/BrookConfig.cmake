# find_package(Brook) gives the targets Brook::brook and Brook::brcc, and
#
#   brook_add_sources(TARGET FILE.br... [OPTIONS option...])
#
# which compiles each file into TARGET, lets TARGET include FILE.h, and links it with libbrook.

if(NOT TARGET Brook::brook)
  # CMake may come by way of a link, such as /lib for /usr/lib.
  get_filename_component(_brook_root "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_brook_root "${_brook_root}/../../.." ABSOLUTE)
  add_library(Brook::brook SHARED IMPORTED GLOBAL)
  set_target_properties(Brook::brook PROPERTIES IMPORTED_LOCATION "${_brook_root}/lib/libbrook.so"
                                                INTERFACE_INCLUDE_DIRECTORIES "${_brook_root}/include")
  add_executable(Brook::brcc IMPORTED GLOBAL)
  set_target_properties(Brook::brcc PROPERTIES IMPORTED_LOCATION "${_brook_root}/bin/brcc")
  unset(_brook_root)
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)
function(brook_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 BROOK "" "" OPTIONS)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.brook")
  file(MAKE_DIRECTORY "${folder}")
  foreach(file IN LISTS BROOK_UNPARSED_ARGUMENTS)
    get_filename_component(source "${file}" ABSOLUTE)
    get_filename_component(source_folder "${source}" DIRECTORY)
    get_filename_component(name "${source}" NAME_WLE)
    set(prefix "${folder}/${name}")
    add_custom_command(OUTPUT "${prefix}.cpp" "${prefix}.h" "${prefix}_gpu.h"
                       COMMAND Brook::brcc ${BROOK_OPTIONS} --depfile "${prefix}.d" -o "${prefix}" "${source}"
                       DEPENDS "${source}" Brook::brcc
                       DEPFILE "${prefix}.d"
                       WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                       COMMENT "Translating ${file}"
                       VERBATIM)
    target_sources(${target} PRIVATE "${prefix}.cpp" "${prefix}.h")
    # Its includes are relative to the .br.
    target_include_directories(${target} PRIVATE "${source_folder}")
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # Unlike target_link_libraries, this suits a target that links both with and without keywords.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Brook::brook)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Brook::brook)
endfunction()
cmake_policy(POP)
