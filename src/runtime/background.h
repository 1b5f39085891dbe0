#pragma once

#include <functional>

namespace runnel {

/// Starts the job at once on a thread of its own, where it may block. Idle threads are kept for a while.
/// Throws CL_OUT_OF_HOST_MEMORY if the system refuses another thread.
void run_in_background(std::function<void()> job);

} // namespace runnel
