#pragma once

#include "devices/check/forms.h"
#include "devices/check/report/reporter.h"
#include "runtime/event.h"

namespace runnel::check {

/// A queue's way to the device that runs its checked kernels.
struct Route {
  Stream &stream;
  std::atomic<uint64_t> awaited{0}; ///< The host has begun to wait for so many of the queue's first commands.
};

/// One kernel's screen: code that runs a launch at nearly full speed, and tells whether the exact check would be
/// silent. If it cannot, the launch is undone and checked exactly, so what is reported never depends on the screen.
class Screen {
public:
  using Step = std::function<Stream::Progress()>;

  /// Throws Error, which says why the kernel has none.
  Screen(const compiler::Unit &unit, const compiler::KernelInfo &info, LoadForm load);

  const KernelMap &map() const { return *plain_.map(); }
  /// As Stream::submit. Any thread may call it.
  Stream::Progress submit(Event &event, const Launch &launch, Route &route, Step check_exactly);
  /// From now on these rules, by their numbers, are only counted. Any thread may call it.
  void note_reported(const std::map<uint32_t, FindingId> &rules);

private:
  struct Job;

  Forms &choose_forms(Job &job);
  Stream::Progress begin_pass(const std::shared_ptr<Job> &job);
  Stream::Progress end_pass(const std::shared_ptr<Job> &job);
  Stream::Progress give_up(Job &job, std::string_view reason);
  void note_waste(const Launch &launch);

  const compiler::Unit &unit_;
  const compiler::KernelInfo &info_;
  const LoadForm load_;
  Forms plain_;
  std::mutex mutex_;
  std::map<uint32_t, FindingId> reported_rules_;
  // Only the holder of the Solitude touches the rest.
  std::map<ScreenOptions, Forms> others_;
  bool rewrites_ = false, on_one_thread_ = false;
  /// After wasted passes, so many launches of up to so many work-items go straight to the exact check.
  unsigned wasted_ = 0, resting_ = 0;
  uint64_t wasted_items_ = 0;
};

} // namespace runnel::check
