runnel_test(cpu_kernels ONE_PROCESS SOURCES addresses_test.cpp atomic_sums_test.cpp calls_test.cpp carried_values_test.cpp
            defined_behaviour_test.cpp flat_launches_test.cpp group_lanes_test.cpp index_patterns_test.cpp
            listed_accesses_test.cpp lone_items_test.cpp new_buffers_test.cpp private_arrays_test.cpp
            random_flow_test.cpp rare_operands_test.cpp relaxed_halves_test.cpp small_launches_test.cpp
            specialisation_test.cpp tables_test.cpp tiles_test.cpp vector_code_test.cpp window_loops_test.cpp
            LIBRARIES support)
foreach(settings "SPECIALISE=always" "VECTOR_WIDTH=2" "VECTOR_WIDTH=4" "CPU=${RUNNEL_OLDEST_CPU}"
                 "CPU=${RUNNEL_COMMON_CPU}" "LAYOUT_SEED=1")
  add_test(NAME cpu_kernels.${settings} COMMAND cpu_kernels --gtest_brief=1)
  set_tests_properties(cpu_kernels.${settings} PROPERTIES ENVIRONMENT "RUNNEL_SPECIALISE=always;RUNNEL_${settings}")
endforeach()
runnel_test(huge_kernel SOURCES huge_kernel_test.cpp)
