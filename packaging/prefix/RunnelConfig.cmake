# find_package(Runnel) gives all that find_package(Brook) does, and
#
#   Runnel::brook, Runnel::brcc   other names for Brook's targets
#   Runnel::runnel                the command, as in add_test(NAME t COMMAND Runnel::runnel check -- PROGRAM)
#   Runnel::driver                the driver. It is not linked, but loaded: OCL_ICD_VENDORS=${Runnel_DRIVER}

get_filename_component(_runnel_root "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_runnel_root "${_runnel_root}/../../.." ABSOLUTE)
set(Runnel_DRIVER "${_runnel_root}/lib/librunnel.so")
include("${_runnel_root}/lib/cmake/Brook/BrookConfig.cmake")

if(NOT TARGET Runnel::runnel)
  add_library(Runnel::brook ALIAS Brook::brook)
  add_executable(Runnel::brcc ALIAS Brook::brcc)
  add_executable(Runnel::runnel IMPORTED GLOBAL)
  set_target_properties(Runnel::runnel PROPERTIES IMPORTED_LOCATION "${_runnel_root}/bin/runnel")
  add_library(Runnel::driver MODULE IMPORTED GLOBAL)
  set_target_properties(Runnel::driver PROPERTIES IMPORTED_LOCATION "${Runnel_DRIVER}")
endif()
unset(_runnel_root)
