#pragma once

#include "simd/options.h"
#include "targets/cpu/isa/common.h"

namespace runnel::cpu::isa {

/// From LLVM's scheduling models of the Neoverse N1, V1 and V2, as llvm-mca prints them: the first has two vector
/// pipes, and the others four. No figure was timed on a processor.
constexpr simd::Target neon() {
  simd::Costs costs = common_costs;
  costs.operations = {.scalar = 0.25,
                      .vector = 0.35,
                      .shuffle = 0.35,
                      .division = 7,
                      .constant_division = 1.5,
                      .real_division = 3.5,
                      .vector_real_division = 5,
                      .wide_multiply = 1,
                      .wide_long_multiply = 4, // There is no instruction: each lane goes through a scalar register.
                      .wide_division = 14,
                      .wide_constant_division = 2.5,
                      .divided_bytes = 3,
                      .reduction_lane = 2,
                      .lane_extraction = 1,
                      .collective = 1.5,
                      .call = 20,
                      .atomic = 20,
                      .idle_atomic = 6,
                      .local_atomic = 1.5,
                      .shared_atomic = 25};
  // There are no gathers, no scatters and no masks on accesses.
  costs.memory = {.vector = 0.5,
                  .flat = 0.4,
                  .masked_flat = 1.5,
                  .stride_test = 2.5,
                  .lane = 1.3,
                  .masked_lane = 2,
                  .strided_lane = 0.6,
                  .chunk_lane = 1,
                  .masked_chunk_lane = 1.5,
                  .chunk_member = 1,
                  .table = 1.5,
                  .table_register = 0.6,
                  .sparsest_load = 4,
                  .sparsest_store = 1,
                  .conflicts_per_part = 0.1,
                  .across_rows_factor = 2,
                  .along_streams_factor = 0.4};
  costs.latencies = {.simple = 2,
                     .real = 3,
                     .multiply = 2,
                     .wide_multiply = 4,
                     .division = 12,
                     .compare = 2,
                     .real_compare = 2,
                     .blend = 2,
                     .load = 6,
                     .table = 8,
                     .gather = 16,
                     .counter = 4};
  costs.processor = {.window = 80,
                     .streams = 16,
                     .stream_bytes = 2048,
                     .tall_group = 8,
                     .first_cache = 32 << 10,
                     .integer_registers = 26,
                     .usable_registers = 0.8,
                     .temporaries = 4,
                     .spill_slowdown = 1.2,
                     .loop_vectoriser_gain = 3};
  costs.hot.table_registers = 8;
  return {.vector_bytes = 16, .vector_registers = 32, .permutes_words = true, .costs = costs};
}

} // namespace runnel::cpu::isa
