#pragma once

#include "devices/check/forms.h"
#include "devices/check/screen/planes.h"

namespace runnel::check {

/// One launch on its way through a screen, which may take several passes.
class ScreenedLaunch final : public Supervisor {
public:
  enum class Verdict : uint8_t {
    Clean,      ///< The exact check would report nothing.
    Suspect,    ///< It might.
    Unbalanced, ///< Nothing looked wrong, but some claim in a ledger was lost or made twice.
  };

  ScreenedLaunch(Forms &forms, const compiler::KernelInfo &info, const void *program, const Launch &launch);

  const ScreenPlan &plan() const { return plan_; }
  /// Why this launch cannot be screened, or null.
  const char *obstacle(const ScreenOptions &options) const;
  /// What the device is to run. Nothing if the planes find no room, or the ledgers none for so many owners.
  std::optional<Launch> begin_pass(bool rewrites, bool on_one_thread);
  /// Unless the pass is clean and `may_stand`, all is as before it.
  Verdict end_pass(bool may_stand);
  /// In the last pass, for each of ScreenOptions::counted_rules.
  uint64_t times_broken(size_t rule) const { return tallies_[1 + rule]; }
  /// Whether the planes have taken longer than the exact check would have.
  bool has_wasted_time() const;

  void run(const std::function<void()> &groups) override;

  // The hooks of a screen, for the thread that is in run().
  [[noreturn]] static void suspect();
  static uint64_t *tallies();

private:
  uint64_t owner_count() const;
  std::array<uint64_t, plane_count> add_planes(size_t argument, const std::vector<bool> &switches, Launch &pass);

  Forms &forms_;
  const ScreenPlan &plan_;
  const compiler::KernelInfo &info_;
  Launch launch_;
  LaunchObjects objects_;
  ScreenRecord record_;
  std::vector<Planes> planes_;
  std::atomic<bool> is_suspect_{false};
  std::array<std::atomic<uint64_t>, tally_count> tallies_{};
  std::atomic<uint64_t> nanoseconds_in_groups_{0};
  uint64_t nanoseconds_in_planes_ = 0;
};

} // namespace runnel::check
