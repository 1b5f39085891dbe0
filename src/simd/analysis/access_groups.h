#pragma once

#include "simd/analysis/pieces.h"

namespace runnel::simd {

/// Loads, or stores, of one size whose addresses lie at constant distances and that can all happen at one point.
struct AccessGroup {
  enum Kind : uint8_t {
    Flat,        ///< One address for a whole part.
    Contiguous,  ///< Forwards or backwards. Only likely so, unless the address is strided.
    Interleaved, ///< Whole vectors, shuffled: each lane has a record of `record_length` elements.
    Patterned,   ///< A few short vectors, shuffled: the lanes lie at constant distances.
    Table,       ///< One load of a SmallTable.
    Window,      ///< Loads that are likely to lie within two registers' worth of memory.
    Chunks,      ///< A short vector for each lane, transposed.
    Scattered,
  };
  Kind kind = Scattered;
  /// By element, from the lowest address to the highest. Null in the gaps.
  llvm::SmallVector<llvm::Instruction *, 4> members;
  /// The member at whose place the group happens: the first load or the last store.
  unsigned anchor = 0;
  unsigned record_length = 1;
  /// So many rows of the tile have their records side by side, as in a transposition, and one chunk holds them all.
  unsigned rows = 1;
  bool rows_run_back = false;
  Pieces pieces; ///< If it is patterned.

  llvm::Instruction &anchor_access() const { return *members[anchor]; }
  unsigned member_count() const { return members.size() - llvm::count(members, nullptr); }
  /// For the first of those rows alone, with the members of the others beside its own.
  AccessGroup with_rows_as_members() const;
};

/// Whether a load or store may become part of a vector access.
bool is_plain_access(const llvm::Instruction &instruction);

/// Whether a scattered load does better without the gather instruction, as its lanes lie at known distances.
bool loads_lane_by_lane(const llvm::Instruction &load, const ShapeAnalysis &shapes);

/// A group, often of one, for each plain access of the block whose address is not uniform, by anchor.
///
///     re = p[2 * id]; im = p[2 * id + 1];    =>    Interleaved {re, im}, in records of 2
llvm::DenseMap<const llvm::Instruction *, AccessGroup> group_accesses(llvm::BasicBlock &block,
                                                                      const ShapeAnalysis &shapes);

} // namespace runnel::simd
