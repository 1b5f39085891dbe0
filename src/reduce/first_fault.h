#pragma once

#include "reduce/fault.h"
#include "reduce/reduce.h"

namespace runnel::reduce {

/// The first build or launch on which one of the devices fails. Throws Error if there is none that is worth reducing.
std::pair<Fault, Case> find_first_fault(Workshop &workshop, const Options &options);

} // namespace runnel::reduce
