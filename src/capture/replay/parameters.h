#pragma once

#include "capture/replay/snapshot.h"

namespace runnel::capture {

class Target;

/// The parameters of a snapshot's kernel. A type of the program's own is laid out by a kernel that asks the target's
/// compiler, which must be based on Clang. An element whose type stays unknown has no fields.
std::vector<Parameter> parameters_of(Target &target, const Snapshot &snapshot);

} // namespace runnel::capture
