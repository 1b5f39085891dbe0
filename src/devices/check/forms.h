#pragma once

#include "devices/check/launch/objects.h"
#include "devices/check/launch/range_prover.h"
#include "protocol/check_requests.h"

#include <list>

namespace runnel::check {

/// Loads a unit that was made from a program's, so that it shares the program's variables.
using LoadForm = std::function<std::shared_ptr<DeviceKernel>(std::shared_ptr<const compiler::Unit>)>;

/// The forms of one kernel's exact check, or of its screen. Each is an ordinary kernel of a unit of its own, with only
/// the tests that some launches have needed. Any thread may call it.
class Forms {
public:
  struct Form {
    Needs needs;
    std::shared_ptr<DeviceKernel> kernel;
  };

  /// Waits for the compiler. Throws Error.
  Forms(const compiler::Unit &unit, const compiler::KernelInfo &info, LoadForm load,
        const std::optional<ScreenOptions> &screen = {});

  std::shared_ptr<const KernelMap> map() const { return {code_, &code_->map}; }
  const ScreenPlan &plan() const { return *code_->screen; }
  /// It has at least these switches on.
  const Form &form_for(const Launch &launch, const LaunchObjects &objects, std::vector<bool> switches = {});

private:
  compiler::KernelName name() const { return {compiler::borrow(unit_), info_.name}; }

  const compiler::Unit &unit_;
  const compiler::KernelInfo &info_;
  LoadForm load_;
  std::shared_ptr<Instrumented> code_;
  std::mutex mutex_;
  std::optional<RangeProver> prover_;
  std::list<Form> forms_;
};

/// Gives a launch of the kernel the arguments of a form.
void add_arguments(const compiler::KernelInfo &info, Launch &launch, std::span<const uint64_t> added);

} // namespace runnel::check
