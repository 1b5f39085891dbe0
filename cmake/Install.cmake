# What `cmake --install` puts under a prefix, beside the component `brook` of src/brook. The parts find each other by
# way of bin/../lib, so the folders' names are fixed, and no installed file names the prefix.
include(CMakePackageConfigHelpers)

add_custom_target(product DEPENDS driver bridge runnel-cli record-layer replayer brcc brook path-tracer)
add_dependencies(product manuals)

# The wheel has an ICD loader there, and the portable build has that and other libraries.
set(bundling replayer brook path-tracer)
if(RUNNEL_CONDA_PREFIX)
  list(APPEND bundling validator)
endif()
set_target_properties(${bundling} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/runnel" BUILD_WITH_INSTALL_RPATH ON)
file(REAL_PATH ${RUNNEL_LOADER} loader)
install(PROGRAMS ${loader} DESTINATION lib/runnel RENAME libOpenCL.so.1 COMPONENT loader EXCLUDE_FROM_ALL)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runnel)
install(TARGETS runnel-cli DESTINATION bin)
install(TARGETS bridge record-layer replayer validator DESTINATION lib)
install(PROGRAMS $<TARGET_FILE:path-tracer> DESTINATION bin RENAME runnel-path-tracer)
install(DIRECTORY examples DESTINATION share/runnel REGEX "/(examples/CMakeLists.txt|__pycache__)$" EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/runnel/editors DESTINATION share/runnel)

install(FILES packaging/prefix/runnel.icd DESTINATION etc/OpenCL/vendors)
write_basic_package_version_file(packaging/RunnelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/prefix/RunnelConfig.cmake ${PROJECT_BINARY_DIR}/packaging/RunnelConfigVersion.cmake
        DESTINATION lib/cmake/Runnel)
foreach(module brook runnel)
  configure_file(packaging/prefix/${module}.pc.in packaging/${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/packaging/${module}.pc DESTINATION lib/pkgconfig)
endforeach()

foreach(folder man bash-completion zsh fish)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder} DESTINATION share)
endforeach()
install(FILES LICENSE README.md DESTINATION share/doc/runnel)
install(DIRECTORY docs packaging/licenses DESTINATION share/doc/runnel)
