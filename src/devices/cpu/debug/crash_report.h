#pragma once

#include "devices/cpu/debug/crash_watch.h"
#include "devices/cpu/host/architecture.h"

#include <csignal>

namespace runnel::cpu {

inline constexpr int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

/// For a signal handler. Relies on nothing in the heap, which the kernel may have overwritten: the inquiry that needs
/// it runs in a child process, and whatever that finds in time is printed.
void report_crash(const WatchedLaunch &launch, const Fault &fault);

} // namespace runnel::cpu
