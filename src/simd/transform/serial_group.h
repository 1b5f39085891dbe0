#pragma once

#include "ir/pass_runner.h"
#include "simd/analysis/shape_analysis.h"
#include "simd/group_function.h"

namespace runnel::simd {

/// Whether every work-item of a group passes every barrier that any does.
bool passes_barriers_together(const ShapeAnalysis &group);

/// Makes a scalar group function of such an item function, which has no helpers, and erases that. The branches that
/// lead to barriers stay outside the loops over the work-items, so that it can be vectorised in its turn: what they
/// decide is then the only thing that differs between groups.
///
///     for (s = 8; s; s /= 2) {                 for (s = 8; s; s /= 2)
///       if (id < s) t[id] += t[id + s];   =>     for (id = 0; id < 16; id++)
///       barrier();                                 if (id < s) t[id] += t[id + s];
///     }
GroupFunction build_serial_group(llvm::Function &item, Options options, ir::PassRunner &passes);

} // namespace runnel::simd
