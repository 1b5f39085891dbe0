# What makes a build with conda-forge's packages run on any system with glibc 2.28. Its C++ library is linked in, and the
# libraries that conda-forge has only as shared ones are copied to lib/runnel.
set(bundled ${PROJECT_BINARY_DIR}/lib/runnel)
find_program(PATCHELF patchelf REQUIRED)

# runnel_bundle(VARIABLE FILE NAME [PATCHELF OPTION...]): the new name keeps it apart from a host's own copy.
function(runnel_bundle variable file name)
  set(copy ${bundled}/${name})
  set(${variable} ${copy} PARENT_SCOPE)
  if(EXISTS ${copy} AND NOT ${RUNNEL_CONDA_PREFIX}/conda-meta/history IS_NEWER_THAN ${copy})
    return()
  endif()
  file(MAKE_DIRECTORY ${bundled})
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${copy} ${RUNNEL_CONDA_PREFIX}/lib/${file}
                  COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${PATCHELF} --set-soname ${name} ${ARGN} ${copy} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# runnel_rename(FILE OLD NEW): changes the start of the strings in a library. NEW must be no longer.
function(runnel_rename file old new)
  execute_process(COMMAND ${RUNNEL_PYTHON} -c [[
import os, pathlib, re, sys
library, old, new = pathlib.Path(sys.argv[1]), *map(os.fsencode, sys.argv[2:])
before = library.read_bytes()
after = re.sub(re.escape(old) + rb"([^\0]*)", lambda text: (new + text[1]).ljust(len(text[0]), b"\0"), before)
if after != before:
    library.write_bytes(after)
]] ${file} "${old}" "${new}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Only the compiler's process loads these two, and only to validate a module.
runnel_bundle(cxx_library libstdc++.so.6 librunnel-stdc++.so)
runnel_bundle(RUNNEL_SPIRV_TOOLS libSPIRV-Tools.so librunnel-spirv-tools.so
              --replace-needed libstdc++.so.6 librunnel-stdc++.so)
# With versions of their own, the symbols bind only to the copy, and auditwheel does not take them for the system's.
foreach(library ${cxx_library} ${RUNNEL_SPIRV_TOOLS})
  runnel_rename(${library} GLIBCXX_3.4 RUNNELX_3.4)
endforeach()

# conda has written the environment's path into the loader. Without it, that reads the system's /etc/OpenCL.
runnel_bundle(RUNNEL_LOADER libOpenCL.so libOpenCL.so.1)
runnel_rename(${RUNNEL_LOADER} ${RUNNEL_CONDA_PREFIX} "")
install(DIRECTORY ${bundled} DESTINATION lib USE_SOURCE_PERMISSIONS COMPONENT brook)

# An older libgcc_s lacks the conversions of halves, so the archive comes first. Before 2.34, glibc is in several parts.
link_libraries(gcc dl rt)
# The C++ library refers to threads only weakly, and std::call_once throws if they are not there.
add_link_options(LINKER:--no-as-needed,-lpthread,--as-needed)

# These headers are recent enough to hide command buffers otherwise.
add_compile_definitions(CL_ENABLE_BETA_EXTENSIONS)
