#pragma once

#include "ir/pass_runner.h"
#include "simd/layout.h"
#include "simd/options.h"

#include <vector>

namespace runnel::simd {

/// `void (i32 size_x, i32 size_y, i32 size_z, ptr memory, uniform parameters...)`, which runs one whole group.
struct GroupFunction {
  llvm::Function *function = nullptr;
  /// `memory` is aligned to 128 bytes, and holds `fixed_bytes` and then `bytes_per_item` for each work-item, their
  /// number rounded up to a multiple of 64.
  uint64_t fixed_bytes = 0;
  uint64_t bytes_per_item = 0;
  std::vector<Layout> layouts;      ///< Of each region between barriers.
  std::vector<Strategy> rivals;     ///< Those that the cost model cannot rule out.
  bool has_widened_loops = false;   ///< It is scalar code, but for some of the kernel's own loops.
  bool prefers_tall_groups = false; ///< See rows_share_reads().
  bool is_settled = false;          ///< A thorough compile for constant arguments is unlikely to be much faster.
};

/// Whether the function or its helpers use sub-group primitives.
bool has_collectives(llvm::Function &item);

/// The vectoriser. Takes an item function (item_function.h) into which all that calls a primitive has been inlined,
/// and erases it. Throws std::logic_error on a fault of its own.
///
///     void item(int x, ..., float *p) {          void group(int size_x, ..., float *p) {
///       p[x] *= 2;                         =>      for (x = 0; x < size_x; x += 8) p[x..x + 7] *= 2;
///     }                                          }
GroupFunction build_group_function(llvm::Function &item, Options options, ir::PassRunner &passes);

} // namespace runnel::simd
