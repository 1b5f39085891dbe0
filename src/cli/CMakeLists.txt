file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(runnel-cli ${sources})
set_target_properties(runnel-cli PROPERTIES OUTPUT_NAME runnel)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # Optimising CLI11 takes long and gains nothing.
target_link_libraries(runnel-cli PRIVATE check capture support OpenCL)
add_dependencies(runnel-cli driver record-layer replayer)
# Only its entry.h: the analyser itself is in the driver.
target_include_directories(runnel-cli PRIVATE ${PROJECT_BINARY_DIR}/rooms/analysis)
