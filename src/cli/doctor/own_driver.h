#pragma once

#include "probe.h"
#include "report.h"

namespace runnel::cli::doctor {

/// Work for a probe: loads the driver that belongs to this program, and runs a kernel on each of its devices.
void try_own_driver(Probe &probe);
/// Reports on that, on the settings, and on the cache.
void examine_own_driver(Report &report, const Outcome &tried);
/// Reports why a GPU is missing, from what the driver has logged.
void examine_gpus(Report &report, const Outcome &tried);

} // namespace runnel::cli::doctor
