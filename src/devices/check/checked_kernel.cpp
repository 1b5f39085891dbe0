#include "devices/check/checked_kernel.h"

#include "devices/check/launch/checked_launch.h"
#include "support/error.h"
#include "support/log.h"

namespace runnel::check {
namespace {

/// Lives as long as the launch's command does.
struct Running {
  std::shared_ptr<DeviceKernel> original;
  CheckedLaunch launch;

  Running(std::shared_ptr<const KernelMap> map, const compiler::KernelInfo &info, const void *program, Event &event,
          const Launch &launch)
      : original(launch.kernel), launch(std::move(map), info, program, event, launch) {}
};

void check_constant_memory(const KernelMap &map) {
  uint64_t total = 0;
  for (const ObjectInfo &object : map.objects)
    if (object.role == ObjectInfo::Role::Variable && object.space == AddressSpace::Constant) total += object.size;
  if (limits().constant && total > limits().constant)
    report({.kind = Kind::DeviceLimit,
            .message = fmt::format("the kernel uses {} bytes of constant variables, and the limit is {}", total,
                                   limits().constant),
            .kernel = map.kernel,
            .locations = {{"launch of the kernel", map.stack_at(map.declaration)}},
            .fix = "pass the larger tables as global buffers"});
}

} // namespace

void CheckedKernel::instrument_exactly() try {
  if (!exact_) exact_.emplace(unit_, info_, load_);
} catch (const Error &error) {
  warn("kernel '{}' cannot be checked: {}", info_.name, error.what()); // Its launch fails with only a code.
  throw;
}

void CheckedKernel::prepare() {
  const std::lock_guard lock(mutex_);
  if (is_prepared_) return;
  // A screen may have to be undone, which a user's steps in a debugger cannot be.
  if (checks().follows_work_items() && !is_debugged_) try {
      screen_.emplace(unit_, info_, load_);
    } catch (const Error &error) {
      log("kernel {} has no screen, as {}", info_.name, error.what());
    }
  if (!screen_) instrument_exactly();
  check_constant_memory(screen_ ? screen_->map() : *exact_->map());
  is_prepared_ = true;
}

Stream::Progress CheckedKernel::check_exactly(Event &event, Launch launch, Stream &stream) {
  {
    const std::lock_guard lock(mutex_);
    instrument_exactly();
  }
  launch.in_group_order = checks().follows_work_items();
  if (!launch.range.local[0] && launch.in_group_order)
    launch.range.local = launch.kernel->choose_local_size(launch.range);
  const auto running = std::make_shared<Running>(exact_->map(), info_, &unit_, event, launch);
  const LaunchObjects &objects = running->launch.objects();
  launch.kernel = {running, exact_->form_for(launch, objects).kernel.get()};
  add_arguments(
      info_, launch,
      std::array{reinterpret_cast<uintptr_t>(&running->launch), reinterpret_cast<uintptr_t>(objects.records().data())});
  if (screen_)
    event.continue_with([this, &reports = running->launch.reports()] {
      screen_->note_reported(reports.broken_rules());
      return Stream::Progress::Finished;
    });
  return stream.submit(event, event.keep_for_run(std::move(launch)));
}

Stream::Progress CheckedKernel::submit(Event &event, const Launch &launch, Route &route) {
  prepare();
  const auto exactly = [this, &event, &launch, &route] { return check_exactly(event, launch, route.stream); };
  return screen_ ? screen_->submit(event, launch, route, exactly) : exactly();
}

} // namespace runnel::check
