# Each packs this build, and uses the result from another folder.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
foreach(kind prefix wheel deb)
  add_test(NAME packaging.${kind} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${kind}.py)
  set_tests_properties(packaging.${kind} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77
                                                    ENVIRONMENT RUNNEL_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
