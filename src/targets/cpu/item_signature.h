#pragma once

#include "simd/item_function.h"
#include "targets/cpu/codegen.h"

namespace runnel::cpu {

inline constexpr uint64_t largest_group = 1 << 16;
/// Of a group function whose work-items are groups (group_lanes.h).
inline constexpr uint64_t most_groups_in_a_call = 1024;

/// The uniform parameters of a kernel's item function: three of each Extent, the Scalars, the kernel's arguments, and
/// the addresses of its local variables.
struct ItemSignature {
  enum Extent : uint8_t {
    GroupId,
    FirstId, ///< The group's first global id, shifted right by first_id_alignment().
    GlobalSize,
    GroupCount,
    EnqueuedSize,
    GlobalOffset,
    ExtentCount
  };
  enum Scalar : uint8_t { WorkDim, Arena, PrivateOffset, ArenaSize, Frame, SubGroup, OwnedSums, ScalarCount };

  static constexpr unsigned index(Extent extent, unsigned dimension) { return extent * 3 + dimension; }
  static constexpr unsigned index(Scalar scalar) { return ExtentCount * 3 + scalar; }
  static constexpr unsigned first_argument = ExtentCount * 3 + ScalarCount;

  static llvm::Argument *at(const llvm::Function &item, unsigned index) {
    return item.getArg(simd::fixed_param_count + index);
  }
  /// Among the kernel's arguments. Those past their end are its local variables.
  static unsigned argument_index(const llvm::Argument &parameter) {
    return parameter.getArgNo() - simd::fixed_param_count - first_argument;
  }

  /// Of the item function's ids and sizes, for one of the program's. A bundle's groups always lie along y.
  static unsigned own_dimension(const LaunchFacts &facts, unsigned dimension) {
    return facts.bundled_dimension == 0 && dimension < 2 ? 1 - dimension : dimension;
  }

  /// How many low bits of the first global id are known to be zero, which the shift lets LLVM see.
  static unsigned first_id_alignment(const LaunchFacts &facts, unsigned dimension) {
    const uint64_t multiple =
        facts.local_size[dimension] ? facts.local_size[dimension] : facts.local_multiple[dimension];
    return facts.no_global_offset ? llvm::countr_zero(multiple) : 0;
  }
};

} // namespace runnel::cpu
