// All that the CPU device knows of the architecture that it runs on. Each has a file here.
#pragma once

#include "runtime/device.h"

#include <csignal>

namespace runnel::cpu {

/// Fills in the name, the vendor and the UUID.
void identify_processor(DeviceInfo &info);

/// Readies this thread for kernels' code: rounding to nearest with no traps, whatever the thread's owner has set. Its
/// modes and flags come back afterwards.
class KernelModes {
public:
  explicit KernelModes(bool flush_denormals);
  KernelModes(const KernelModes &) = delete;
  ~KernelModes();

private:
  uint64_t saved_;
};

// Boost.Context has these two, but conda-forge has that only as a shared library, and the driver must be one file.
/// Saves the registers that a call must keep, leaves the stack pointer in `*own`, and goes on where `other` was left.
void switch_stacks(void **own, void *other);
/// What to switch to for a call of `start`, which must not return. A backtrace ends there. `top` is aligned to 16.
void *prepare_stack(std::byte *top, void (*start)(void *), void *argument);

/// From the last argument of a signal handler.
uintptr_t interrupted_instruction(const void *context);

struct Fault {
  enum class Access : uint8_t { Unknown, Read, Write };

  int signal = 0;
  Access access = Access::Unknown;
  uintptr_t address = 0; ///< Of the data, if the access is known.
  uintptr_t instruction = 0, stack_pointer = 0, frame_pointer = 0;
  uintptr_t link = 0; ///< Where a call returns to, if a register holds that.

  /// From a signal handler's arguments.
  static Fault of(const siginfo_t &info, const void *context);
};

} // namespace runnel::cpu
