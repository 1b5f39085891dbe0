#pragma once

#include <cstdint>

namespace runnel::simd {

/// The numbers that decide forms, layouts and how much code is made. Each target fills in a table of its own, as
/// targets/cpu/isa/avx2.h does. They are estimates, and only comparisons between their sums mean anything.
struct Costs {
  /// Cycles for which an operation keeps the processor busy. A `wide_` one differs between lanes, and counts for each
  /// register that it fills.
  struct Operations {
    double scalar;                 ///< Simple arithmetic on an integer.
    double vector;                 ///< Whatever uses the vector unit and is not listed.
    double shuffle;                ///< Of one register.
    double division;               ///< Of integers.
    double constant_division;      ///< Of integers, by a constant.
    double real_division;          ///< Or a square root.
    double vector_real_division;   ///< The same on one work-item's vector type.
    double wide_multiply;          ///< Of integers of up to 32 bits.
    double wide_long_multiply;     ///< Of 64 bits.
    double wide_division;          ///< Of integers.
    double wide_constant_division; ///< Of integers, by a constant.
    double divided_bytes;          ///< How many bytes of reals the divider takes in a cycle.
    double reduction_lane;         ///< To reduce one work-item's vector to a scalar.
    double lane_extraction;        ///< Added for each lane of what runs lane by lane.
    double collective;             ///< A sub-group primitive.
    double call;                   ///< Or a copy of a block.
    double atomic;                 ///< With a lock.
    double idle_atomic;            ///< One that looks first, and often has nothing to do.
    double local_atomic;           ///< Without one.
    double shared_atomic;          ///< One for a whole part, whose lanes are combined first.
  } operations;

  /// Cycles for accesses. A `_lane` cost counts for each lane.
  struct Memory {
    double vector;               ///< A load or store of one register.
    double flat;                 ///< One address for a part.
    double masked_flat;          ///< The same where lanes may be off.
    double stride_test;          ///< Of an address that is only likely to be strided.
    double lane;                 ///< An access of its own for a lane.
    double masked_lane;          ///< The same where lanes may be off.
    double strided_lane;         ///< A load of its own, at a known distance.
    double chunk_lane;           ///< A short vector for a lane.
    double masked_chunk_lane;    ///< The same where lanes may be off.
    double chunk_member;         ///< To transpose one element of those, as weighed against tables.
    double gather_lane;          ///< In the gather instruction.
    double slowed_gather_lane;   ///< The same under Target::slowed_gather.
    double scatter_lane;         ///< In the scatter instruction.
    double gather_setup;         ///< Once for either instruction.
    unsigned fewest_gathered;    ///< Lanes for which either is used.
    double table;                ///< A look-up in a SmallTable.
    double table_register;       ///< Added for each register that the table fills.
    int64_t sparsest_load;       ///< Whole vectors are loaded if one element in so many is wanted.
    int64_t sparsest_store;      ///< The same for stores.
    double conflicts_per_part;   ///< The share that each further part adds to scattered accesses, by evicting lines.
    double across_rows_factor;   ///< On scattered accesses of a buffer, if the lanes do not follow x.
    double along_streams_factor; ///< On those that peel_common_trips() will make short vectors of.
  } memory;

  /// Cycles until a result can be used.
  struct Latencies {
    double simple;        ///< Whatever is not listed.
    double real;          ///< Floating-point arithmetic.
    double multiply;      ///< Of integers.
    double wide_multiply; ///< Of integers in lanes.
    double division;      ///< Of any kind, or a square root.
    double compare;       ///< Of integers.
    double real_compare;  ///< Of reals.
    double blend;         ///< A select in lanes.
    double load;          ///< From the first cache.
    double table;         ///< A look-up in a SmallTable.
    double gather;        ///< Any other load whose lanes have no stride.
    double counter;       ///< A chain from trip to trip that is shorter is taken for a counter's.
  } latencies;

  /// How often code runs, and what its branches cost.
  struct Control {
    double trips;               ///< Of every loop.
    double divergent_trips;     ///< The share that each doubling of a tile adds to those of a divergent loop.
    double search_trips;        ///< The same for one that keeps a stack: a few searches run far longer than the rest.
    double side_likelihood;     ///< Of each side of a branch that a tile takes as one.
    double equality_likelihood; ///< Of a side that needs equal data.
    double rare_likelihood;     ///< Of a side that the branch's weights call rare.
    double negligible;          ///< Less likely code counts neither for registers nor for latency.
    double trip_overhead;       ///< Cycles added to each trip.
    double predicted_branch;    ///< Cycles.
    double divergent_branch;    ///< Cycles for one that depends on the work-item.
    double mask;                ///< Added to that for each part.
    double masks_held;          ///< How many parts' masks fit the registers and ports.
    double surplus_mask;        ///< Added for each part beyond those.
  } control;

  struct Processor {
    double window;               ///< How many instructions it looks ahead, and so how far it overlaps trips.
    double streams;              ///< How many walks through memory it fetches ahead in.
    int64_t stream_bytes;        ///< Lanes this far apart each make a stream.
    unsigned tall_group;         ///< A group of so many rows has more of them.
    uint64_t first_cache;        ///< Bytes.
    double integer_registers;    ///< That a scalar loop can give to the values that it carries.
    double usable_registers;     ///< The share that values can fill before any is spilled.
    double temporaries;          ///< Registers that a loop cannot give to the values that it carries.
    double spill_slowdown;       ///< The share that code gets slower by if all its values are spilled.
    double loop_vectoriser_gain; ///< How much faster LLVM makes a scalar loop that suits it.
  } processor;

  /// A processor overlaps far less than its latencies and its window suggest, which decides how large a tile should
  /// be. These are fitted to the times of some 250 kernels at each size, on a Zen 5 and two Xeons.
  struct Stalls {
    double window;        ///< In place of Processor::window.
    double factor;        ///< On the latency of a loop.
    double gather_factor; ///< On that of one with gathers, which also wait for the caches.
    double stream_factor; ///< On all, if each lane walks along a long row: more lanes then evict each other.
    int64_t long_row;     ///< Bytes.
    double doubling_size; ///< So many instructions in all parts double a tile's cost.
  } stalls;

  /// What tilts a choice beyond its cycles.
  struct Biases {
    double short_row_factor;       ///< On a layout whose rows do not fill one vector.
    double usual_row_length;       ///< Where it is unknown, to weigh the lanes that idle at a row's end.
    double parts_doubled;          ///< The share added for each doubling of the parts, which doubles the code.
    double other_dimension_factor; ///< On lanes that do not follow x, which kernels are written for.
    double doubling_components;    ///< So many double the scalarised form's cost, for its compile time.
    unsigned long_vector_weight;   ///< What a component counts for in a vector of 8 or more, which gains less.
    unsigned spelled_elements;     ///< With so many accesses of single components, they are first put together.
    double search_factor;          ///< On the scalar form of a kernel with a search (simd/analysis/searches.h).
    double large_scalar_factor;    ///< On the scalar form of a kernel with helpers, whose divergence is overestimated.
    unsigned many_barriers;        ///< With so many, some regions are sure to gain from lanes.
    double close_factor;           ///< A form that costs less than so many times the best deserves a trial.
    double settled_factor;         ///< First code is settled unless hot code would cost at most this share of it.
    double widened_loop_factor;    ///< A loop's trips go in lanes if they then cost at most this share.
  } biases;

  /// Sizes are in IR instructions.
  struct Limits {
    unsigned columns;               ///< Of a tile.
    unsigned tile_lanes;            ///< Work-items in a tile.
    uint64_t tile_bytes;            ///< Of a tile's private arrays.
    uint64_t array_in_registers;    ///< The bytes of a private array that is worth unrolling loops for.
    uint64_t scalarised_components; ///< Of all values of vector type.
    unsigned full_tile_region;      ///< The size of a region that add_full_tile_path() copies.
    int64_t visited_elements;       ///< Of a private array, for visit_all_elements().
    unsigned interior_steps;        ///< The size of a region that find_interior() copies, times its work-items.
    unsigned scalar_edge_region;    ///< The size of a kernel that split_off_edges() copies.
    unsigned peeled_loop;           ///< The size of a loop that peel_common_trips() copies.
    unsigned widened_loop;          ///< The size of a loop whose trips may go in lanes.
    unsigned untested_block;        ///< The size of a block that runs with no test for a lane that is on.
    unsigned large_table_function;  ///< The size of a function that gets more than first code's tables.
  } limits;

  /// What first code may spend, and what hot code may.
  struct Budget {
    uint64_t inlined_size;           ///< See ir::InliningBudget.
    unsigned unrolled_size;          ///< Of the loops that are unrolled to bring private arrays into registers.
    unsigned function_blocks;        ///< Past this, a function of the final code is cut into pieces.
    unsigned tile_size;              ///< A region's instructions times its parts.
    unsigned parts;                  ///< Of a tile.
    unsigned ragged_parts;           ///< The same where a group may end inside a part, so that each needs a mask.
    unsigned packed_size;            ///< The instructions of a function whose packed form is weighed.
    unsigned packed_sparsity;        ///< One in so many of those must be of vector type.
    unsigned exact_variants;         ///< Vector functions of one helper that each serve just one pattern.
    unsigned table_registers;        ///< That a SmallTable may fill.
    unsigned slowed_table_registers; ///< The same under Target::slowed_gather.
    /// On the cost of irregular code's scalar form. Where data decide, the trial of hot code should have both forms.
    double scalar_factor;
  } first, hot;
};

} // namespace runnel::simd
