// Steps that shrink a launch and its data.
#pragma once

#include "reduce/reduction.h"

namespace runnel::reduce {

/// Fewer groups, and then smaller ones, but not below this many work-items.
void shrink_launch(Reduction &reduction, uint64_t least_work_items);
/// Only as far as it makes the tests quicker.
void shrink_large_buffers(Reduction &reduction);
/// Shorter buffers, with zeros wherever they will do.
void shrink_data(Reduction &reduction);

/// With the memory and the samplers that no other argument uses.
void drop_argument(Snapshot &snapshot, uint64_t index);

} // namespace runnel::reduce
