#pragma once

#include "simd/costs.h"

#include <array>
#include <bit>
#include <cstdint>

namespace runnel::simd {

struct Decisions;

/// What the cost model and the choice of memory operations know of the machine. The IR itself suits any target.
struct Target {
  unsigned vector_bytes = 32;
  unsigned vector_registers = 16;
  bool mask_registers = false; ///< Masks are free on every operation, whatever the element's size.
  bool fast_gather = false;    ///< The instruction is no slower than a load for each lane.
  bool slowed_gather = false;  ///< Nor is it much faster.
  bool permutes_words = false; ///< It lowers what declare_permute() declares, for a full register.
  bool converts_longs = false; ///< Its vectors multiply 64-bit integers, and convert them to and from doubles.
  Costs costs{};

  unsigned word_lanes() const { return vector_bytes / 4; }
};

/// A departure from the cost model's choice, for a trial to judge. One that wins is kept while those after it are
/// tried. Those that have gained most for each trial come first.
enum class Strategy : uint8_t {
  InRows, ///< Of a flat launch. Other code can take over in the middle of one, as it needs no whole rows.
  NoRefilling,
  OtherGroups,  ///< A whole group in each lane or not.
  SingleGroups, ///< No bundles.
  OtherForm,    ///< Scalar for vector, or the reverse.
  PlainLoops,   ///< The kernel's own loops are not put in lanes.
  PlainRows,    ///< No rows are staged.
  PlainSteps,   ///< Each tile runs a grid-stride loop to its end.
  NoWindows,    ///< Scaled and patterned indices are gathered, or get another layout, which may be faster.
  Branchless,   ///< Stores that data guards, and the steps of a search, take no branch.
  MoreParts,    ///< Twice the tile.
  MostParts,    ///< Twice that again.
  FetchListed,  ///< What lists of indices point to is fetched ahead.
  NoFetching,   ///< The rows that a tile streams through are left to the processor's own fetching.
  NearLanes,    ///< Gathers and scatters first test whether their lanes are near each other.
  FewerParts,   ///< Half the tile.
  Refilling,
};

struct Options {
  Target target;
  std::array<uint64_t, 3> local_size{};            ///< Zeros where unknown.
  std::array<uint64_t, 3> local_multiple{1, 1, 1}; ///< Divides the size of every group.
  std::array<uint64_t, 3> local_limit{};           ///< No group is larger. Zeros where unknown.
  bool is_bundle = false;                          ///< Each row along x is one of the program's groups.
  bool items_are_groups = false; ///< Each is one of the program's, and there is memory for only one tile of them.
  unsigned forced_width = 0;     ///< Work-items that run together, or 0 to choose.
  unsigned sub_group_size = 0;   ///< 0 if the kernel has no sub-groups.
  unsigned strategies = 0;       ///< A bit for each Strategy that is tried.
  bool small_objects = false;    ///< No object in memory exceeds 2^29 bytes.
  bool thorough = false;         ///< Spend compile time and code size on speed.
  unsigned largest_table = 0;    ///< In bytes. build_group_function() chooses it.
  uint64_t busy_bytes = 0;       ///< Of private memory that a work-item is known to use all the time.
  bool refills = false;          ///< One tile, by linear id, runs the whole group. build_group_function() sets it.
  uint64_t layout_seed = 0; ///< Unless 0, makes the cost model's choices at random, to test the code behind them all.
  Decisions *decisions = nullptr; ///< Where to write them down, if anywhere.

  bool tries(Strategy strategy) const { return strategies >> static_cast<unsigned>(strategy) & 1; }
  /// For one that adds to the code, whatever its layout. Odd seeds test them all.
  bool adds(Strategy strategy) const { return tries(strategy) || layout_seed % 2; }
  const Costs::Budget &budget() const { return thorough ? target.costs.hot : target.costs.first; }

  /// What to multiply the cost of a choice by.
  double cost_noise(uint64_t choice) const {
    uint64_t bits = layout_seed;
    for (const uint64_t more : {choice, uint64_t{1}}) bits = std::rotl((bits + more) * 0x9e3779b97f4a7c15, 29);
    return layout_seed ? static_cast<double>(1U << bits % 10) / 32 : 1;
  }

  /// What the size of every group is a multiple of.
  uint64_t multiple(unsigned dimension) const {
    return local_size[dimension] ? local_size[dimension] : local_multiple[dimension];
  }
};

} // namespace runnel::simd
