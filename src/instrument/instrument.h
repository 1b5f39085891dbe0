#pragma once

#include "protocol/check_requests.h"

namespace runnel::check {

/// Compiles the checks into a kernel. They go into the portable module, before any optimisation, so that they see
/// the program's own accesses and are optimised and vectorised with them. The user's functions are inlined
/// first, or some are kept (kept_calls.h). Then come operations (builtin_calls.h), accesses (accesses.h), and races and
/// uninitialised values (watching.h, or screen/plan.h).
///
///     kernel void k(global int *p) {          kernel void k(global int *p, launch, records) {
///       p[id] = 1;                    =>        if (unproved(4 * id >= records[1].writable - 3)) fault(launch, site);
///     }                                         else p[id] = 1;
///                                             }
Instrumented instrument(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const Checks &checks,
                        const std::optional<ScreenOptions> &screen);

/// Answers a SpecialiseRequest.
std::shared_ptr<const compiler::Unit> specialise(const SpecialiseRequest &request, const compiler::KernelInfo &kernel);

} // namespace runnel::check
