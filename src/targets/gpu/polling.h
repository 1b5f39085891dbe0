#pragma once

#include "targets/gpu/target.h"

namespace runnel::gpu {

/// Whether a loop may read global memory as other threads change it. Groups that so wait for each other must all be
/// resident, so nothing may then make fewer of them fit the card.
bool may_poll_other_groups(llvm::Function &entry, const Target &target);

} // namespace runnel::gpu
