#pragma once

#include "instrument/workshop.h"

/// A screen gathers its doubts without a branch. It gives the launch up at the next point beyond which a fault might
/// keep it from ending: a barrier, a loop, or a trip of a loop that does not simply count.
///
///     doubt(a);                               any = a;  if (any) suspect();
///     for (k = 0; k < n; k++)         =>      for (k = 0; k < n; k++)
///       doubt(b);                               any |= b;
///                                             if (any) suspect();
namespace runnel::check {

/// Adds the doubts that a launch may prove to be false to its tests (accesses.h).
void add_provable_doubts(Workshop &shop, std::vector<llvm::CallInst *> &tests);
/// Doubts a launch in which a work-item stays very long in one loop. It may be waiting for a lane that cannot run.
void limit_trips(Workshop &shop);
/// Replaces all Marker::Doubt.
void gather_doubts(Workshop &shop);

} // namespace runnel::check
