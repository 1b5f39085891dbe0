#pragma once

#include "capture/compare/workshop.h"

namespace runnel::capture {

/// Runnel replays what comes before. It follows the recorded results as far as there are any.
Snapshot take_snapshot(Workshop &workshop, uint64_t launch);

} // namespace runnel::capture
