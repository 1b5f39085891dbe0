add_compile_options(-O0) # These files take several times longer to optimise than to run.

add_library(mock_cuda SHARED mock_driver.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(mock_cuda PRIVATE ${PROJECT_BINARY_DIR}/rooms/libcuda ${PROJECT_BINARY_DIR}/rooms/protocol)
target_link_libraries(mock_cuda PRIVATE Threads::Threads)
target_link_options(mock_cuda PRIVATE -static-libstdc++ LINKER:--exclude-libs=ALL) # The host's may be older.

find_program(PTXAS ptxas PATHS /usr/local/cuda/bin)
if(PTXAS)
  target_compile_definitions(mock_cuda PRIVATE PTXAS="${PTXAS}")
endif()

add_library(any_gpu_tests OBJECT capabilities.cpp command_buffer_test.cpp migration_test.cpp neighbour_test.cpp order_test.cpp)
target_link_libraries(any_gpu_tests PRIVATE test_main ${CMAKE_DL_LIBS})

# Linking the mock makes it the libcuda.so.1 that the driver finds.
runnel_test(mock_gpu_tests SOURCES mock_test.cpp trouble_test.cpp LIBRARIES any_gpu_tests mock_cuda PREFIX mock.)
# It comes last, as it takes the programs that the other tests have left.
runnel_test(ptx_tests SOURCES ptx_test.cpp LIBRARIES mock_cuda ONE_PROCESS)
set_tests_properties(ptx_tests PROPERTIES COST -1 RUN_SERIAL ON)
runnel_test(gpu_tests SOURCES card_test.cpp LIBRARIES any_gpu_tests PREFIX gpu.)

find_path(CUDA_HEADERS cuda.h PATHS /usr/local/cuda/include NO_DEFAULT_PATH)
if(CUDA_HEADERS)
  file(STRINGS ${CUDA_HEADERS}/cuda.h is_recent REGEX "^#define CUDA_VERSION 130")
endif()
if(is_recent)
  add_library(cuda_declarations OBJECT declarations.cpp)
  target_include_directories(cuda_declarations PRIVATE ${PROJECT_BINARY_DIR}/rooms/libcuda)
  target_include_directories(cuda_declarations SYSTEM PRIVATE ${CUDA_HEADERS})
endif()
