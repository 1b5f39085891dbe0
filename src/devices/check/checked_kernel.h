#pragma once

#include "devices/check/screen/screen.h"

/// What a device that shares the host's memory needs in order to run its kernels checked.
namespace runnel::check {

/// Runs the launches of one kernel: through its screen where it can, and through its exact check unless that is clean.
class CheckedKernel {
public:
  CheckedKernel(const compiler::Unit &unit, const compiler::KernelInfo &info, LoadForm load, bool is_debugged)
      : unit_(unit), info_(info), load_(std::move(load)), is_debugged_(is_debugged) {}

  /// As Stream::submit. The launch lives until the event ends.
  Stream::Progress submit(Event &event, const Launch &launch, Route &route);

private:
  void prepare();
  void instrument_exactly();
  Stream::Progress check_exactly(Event &event, Launch launch, Stream &stream);

  const compiler::Unit &unit_;
  const compiler::KernelInfo &info_;
  const LoadForm load_;
  const bool is_debugged_;
  std::mutex mutex_;
  bool is_prepared_ = false;
  std::optional<Screen> screen_;
  std::optional<Forms> exact_;
};

/// The address of a function that checked code calls, or null.
void *hook_named(std::string_view name);

} // namespace runnel::check
