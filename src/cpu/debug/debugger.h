#pragma once

#include "compiler/unit.h"

namespace runnel::cpu {

/// Whether a program's kernels give up their speed to be stepped through. That takes -g, and either -cl-opt-disable
/// or a debugger that is attached now.
bool wants_debuggable_code(const compiler::CodeOptions &options);

/// Whether a debugger has asked to stop at the work-item with this global id.
bool is_chosen_by_debugger(const std::array<uint64_t, 3> &global_id);

} // namespace runnel::cpu
