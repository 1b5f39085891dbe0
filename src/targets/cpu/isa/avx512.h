#pragma once

#include "simd/options.h"
#include "targets/cpu/isa/x86.h"

namespace runnel::cpu::isa {

/// With the VL, BW and DQ extensions.
constexpr simd::Target avx512() {
  simd::Costs costs = x86_costs;
  costs.memory.sparsest_load = 8;
  costs.memory.sparsest_store = 2;
  costs.latencies.blend = 1;
  costs.control.search_trips = 0.25;
  costs.processor.loop_vectoriser_gain = 8;
  costs.limits.visited_elements = 16;
  costs.hot.table_registers = 8;
  costs.hot.slowed_table_registers = 16;
  return {.vector_bytes = 64,
          .vector_registers = 32,
          .mask_registers = true,
          .fast_gather = true,
          .permutes_words = true,
          .converts_longs = true,
          .costs = costs};
}

} // namespace runnel::cpu::isa
