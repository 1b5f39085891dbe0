#pragma once

#include "devices/check/launch/group_steps.h"

namespace runnel::check {

/// All that the checker keeps while one launch runs. Instrumented code calls it through launch/hooks.cpp.
class CheckedLaunch {
public:
  CheckedLaunch(std::shared_ptr<const KernelMap> map, const compiler::KernelInfo &kernel, const void *program,
                Event &event, const Launch &launch);
  /// Hands what the launch has used to the check of races between commands.
  ~CheckedLaunch();

  LaunchObjects &objects() { return objects_; }
  const LaunchReports &reports() const { return reports_; }

  // Any thread may call these. Their parameters are all 64 bits wide, as are the others'. A path is a CallPath.
  const ObjectRecord *find(uint64_t address) { return &objects_.find(address); }
  uint64_t fault(uint64_t site, uint64_t path, uint64_t global_item, uint64_t object, int64_t offset, uint64_t size,
                 uint64_t member, int64_t member_offset, int64_t vector_offset);
  void texel(uint64_t site, uint64_t global_item, const void *image, uint64_t x, uint64_t y, uint64_t z);
  void broken_rule(uint64_t site, uint64_t path, uint64_t global_item, uint64_t first, uint64_t second, uint64_t third,
                   uint64_t origin);

  // These follow work-items, on one thread. A shadow is null if nothing is known of it.
  void begin(uint64_t x, uint64_t y, uint64_t z);
  void end(uint64_t item) { steps_.end(item); }
  void read(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset, uint64_t size,
            Origin *shadow);
  void write(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset, uint64_t size,
             const Origin *shadow, std::byte *memory, const std::byte *value);
  /// Returns the shadow of the old value.
  uint64_t atomic(uint64_t site, uint64_t path, uint64_t item, uint64_t object, uint64_t offset, uint64_t size,
                  uint64_t wrote);
  void undefined(uint64_t site, uint64_t path, uint64_t item, uint64_t origin);
  void arrive(uint64_t site, uint64_t item, uint64_t fences, uint64_t iteration) {
    steps_.arrive(site, item, fences, iteration);
  }
  void sub_group(uint64_t site, uint64_t item, uint64_t present, uint64_t fences, uint64_t path);
  void fence(uint64_t site, uint64_t item, uint64_t fences) { timeline_.pass_fence(item, map_->sites[site], fences); }
  uint64_t copy(uint64_t site, uint64_t item, uint64_t to, uint64_t from, uint64_t count, uint64_t stride,
                uint64_t event);
  void wait(uint64_t site, uint64_t item, uint64_t count, const uint64_t *events);

  /// When memory has run out.
  void stop_checking_races();

private:
  void check_races(LiveObject &object, const Site &site, unsigned item, uint64_t offset, uint64_t size, bool writes,
                   std::byte *memory = nullptr, const std::byte *value = nullptr);
  void check_rivals(LiveObject &object, const Site &site, unsigned item, uint64_t offset, uint64_t size, bool writes);
  void require_initialised(uint64_t site, unsigned item, uint64_t object, uint64_t offset,
                           std::span<const Origin> shadow);

  std::shared_ptr<const KernelMap> map_;
  Event &event_;
  const NDRange range_;
  const bool uses_svm_, tracks_commands_;
  LaunchObjects objects_;
  LaunchReports reports_;
  Timeline timeline_;
  GroupSteps steps_;
  std::optional<RaceDetector> races_;
  const LiveObject *accessed_ = nullptr;
  std::tuple<Trace, ByteKey, Trace> last_race_;
  std::array<uint64_t, 3> group_id_{~uint64_t{0}};
  uint64_t group_ = 0;
};

} // namespace runnel::check
