#pragma once

#include "instrument/screen/plan.h"

/// A screen keeps its shadows (protocol/screen.h) with plain loads and stores, which widen as the kernel's own do.
///
/// Two lanes or threads may both find a cell of a *ledger* free, and one claim is then lost. So each work-item adds
/// what it has added to the cells' states to a tally, which equals the sum of the states only if no claim was lost.
/// *Stamps* are one thread's, and there a lane reads its stamp back.
///
///     p[i] = x;       =>      seen = ledger[i];  doubt(seen is another's);  ledger[i] = me | Exclusive;
///                             tally += Exclusive - state(seen);
///                             p[i] = x;
namespace runnel::check {

/// The accesses have their guards. Also replaces the hooks that follow work-items (steps.h).
void keep_cells(Workshop &shop, const ScreenDraft &draft);

} // namespace runnel::check
