# What scikit-build-core builds. It installs an ordinary build of Runnel, so a checkout's own need not be made twice.
cmake_minimum_required(VERSION 3.25)
project(RunnelWheel NONE)
get_filename_component(root ../.. ABSOLUTE)

set(RUNNEL_BUILD_DIR "" CACHE PATH "A finished build to pack. By default, build/ is updated or a new one is made")
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  message(FATAL_ERROR "Runnel is for Linux on x86-64 or AArch64.")
endif()

# A build folder that was copied with the checkout belongs to the original.
if(EXISTS ${root}/build/build.ninja)
  load_cache(${root}/build READ_WITH_PREFIX checkout_ CMAKE_HOME_DIRECTORY)
  file(REAL_PATH ${checkout_CMAKE_HOME_DIRECTORY} built_from)
endif()
file(REAL_PATH ${root} real_root)

if(RUNNEL_BUILD_DIR)
  set(build ${RUNNEL_BUILD_DIR})
elseif(built_from STREQUAL real_root)
  set(build ${root}/build)
  add_custom_target(runnel ALL COMMAND ${CMAKE_COMMAND} --build ${build} --target product USES_TERMINAL VERBATIM)
else()
  set(build ${PROJECT_BINARY_DIR}/runnel)
  set(options -DRUNNEL_BUILD_TESTS=OFF)
  foreach(name RUNNEL_LLVM_ROOT CMAKE_C_COMPILER CMAKE_CXX_COMPILER)
    if(${name})
      list(APPEND options -D${name}=${${name}})
    endif()
  endforeach()
  set(preset default)
  if(NOT RUNNEL_LLVM_ROOT)
    execute_process(COMMAND bash -c [[source "$0" && preset_for_pip]] ${root}/scripts/common.sh
                    OUTPUT_VARIABLE preset OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endif()
  add_custom_target(runnel ALL COMMAND ${CMAKE_COMMAND} -S ${root} -B ${build} --preset ${preset} ${options}
                               COMMAND ${CMAKE_COMMAND} --build ${build} --target product USES_TERMINAL VERBATIM)
endif()

foreach(component brook runnel loader)
  install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] --install [[${build}]] --component ${component}
                                        --prefix \"\${CMAKE_INSTALL_PREFIX}\" COMMAND_ERROR_IS_FATAL ANY)")
endforeach()
# A wheel cannot hold links. The folder above this prefix serves as $BROOKROOT instead.
install(CODE [[file(REMOVE_RECURSE "${CMAKE_INSTALL_PREFIX}/sdk")]])

# PyPI's PyOpenCL has an ICD loader of its own in this folder, and it reads the .icd files beside it as well as the
# system's. It gives their text to dlopen, for which $ORIGIN is the loader's folder.
install(FILES runnel.icd DESTINATION ${SKBUILD_PLATLIB_DIR}/pyopencl/.libs)

# man and the shells look beside the folder that holds the commands.
foreach(folder man bash-completion zsh fish)
  install(DIRECTORY ${build}/share/${folder} DESTINATION ${SKBUILD_DATA_DIR}/share)
endforeach()
