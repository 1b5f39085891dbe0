#pragma once

#include "ir/pass_runner.h"
#include "simd/transform/regions.h"

/// A group that copies a tile with its halo spends most of its time on indices, and nearly all groups lie far from the
/// picture's edges. There each address is one that the group shares plus a constant for each work-item.
///
///     for (i = id; i < 324; i += 256)                      if (left >= 0 && left + 17 < width)
///       tile[i] = p[i / 18 * pitch +                =>       tile[id] = (p + left)[{0, 1, ... 17, pitch, ...}], ...
///                   clamp(left + i % 18, 0, width - 1)];   else as written
namespace runnel::simd {

/// Nothing unless it settles some address. Needs the group's size.
std::optional<Region::Interior> find_interior(llvm::Function &region, const Options &options, ir::PassRunner &passes);

} // namespace runnel::simd
