#pragma once

#include <cstdint>

namespace runnel::gpu {

/// How much code a GPU is given for its speed. Sizes are in IR instructions.
struct Tuning {
  uint64_t inlined_size = 40'000;          ///< See ir::InliningBudget. Calls cost a GPU more than a CPU.
  uint64_t guarded_inlined_size = 400'000; ///< Only the kernel's own accesses can be guarded.

  uint64_t unrolled_loop = 1200;        ///< The size to which a loop is unrolled fully.
  uint64_t lightly_unrolled_loop = 100; ///< The same under Strategy::LessUnrolling.
  uint64_t unrolled_array_loop = 6000;  ///< The same if that may put a private array into registers.
  uint64_t array_in_registers = 640;    ///< In bytes.
  uint64_t unrolled_function = 30'000;  ///< The size at which a function gets no more unrolling.
  unsigned unrolled_depth = 4;          ///< How many loops of a nest are unrolled.

  uint64_t trips_along_rows = 8;          ///< How far a loop is unrolled whose rows move in vectors.
  uint64_t counted_trips_along_rows = 16; ///< The same if its count is known.
  uint64_t trips_in_flight = 32; ///< With few threads, how many trips of a loop have their loads started together.
  uint64_t fewest_trips_in_flight = 8;     ///< Half as many are often unrolled by polish() or the assembler anyway.
  uint64_t words_in_flight = 64;           ///< How many registers those loads may take.
  uint64_t unrolled_branching_loop = 4000; ///< With few threads, the size to which a loop with branches is unrolled.
  uint64_t small_branching_loop = 100;     ///< The size up to which an attempt unrolls one in any launch.
  unsigned trips_of_branching_loop = 4;

  uint64_t fewest_resident_threads = 448; ///< Private arrays take no more local memory than leaves room for so many.

  unsigned most_items = 4;            ///< That a thread runs in lock step.
  uint64_t size_for_most_items = 250; ///< With up to so many varying values, it runs them all.
  uint64_t size_for_half_as_many = 700;

  uint64_t large_block = 512; ///< In threads.
};

} // namespace runnel::gpu
