#pragma once

#include "devices/check/host/host_trace.h"
#include "devices/check/launch/objects.h"
#include "devices/check/report/reporter.h"

namespace runnel::check {

/// Puts what goes wrong in a launch into words. A fault's repeats are only counted. For one thread at a time.
class LaunchReports {
public:
  /// An access that failed its test.
  struct Fault {
    uint64_t site, global_item, object;
    int64_t offset;
    uint64_t size, member;
    int64_t member_offset, vector_offset;
  };
  /// One work-item at one site.
  struct Actor {
    uint64_t site;
    Timeline::Author who;
  };

  LaunchReports(const KernelMap &map, const compiler::KernelInfo &kernel, const NDRange &range, LaunchObjects &objects,
                HostTrace enqueued_at)
      : map_(map), kernel_(kernel), range_(range), objects_(objects), enqueued_at_(std::move(enqueued_at)) {}
  LaunchReports(const LaunchReports &) = delete;
  ~LaunchReports();

  /// Says which calls have led to the site that is reported next.
  void follow(uint64_t path) { path_ = path; }

  /// Returns false if the access is sound after all.
  bool bad_access(const Fault &fault);
  void bad_texel(uint64_t site, uint64_t global_item, const void *image, std::array<int32_t, 3> at);
  void broken_rule(uint64_t site, uint64_t global_item, std::array<uint64_t, Rule::most_values> values);
  /// Reports each image that is passed with two access qualifiers.
  void check_image_arguments(const Launch &launch);
  /// The object is that of a store, or 0 for a branch or an address.
  void uninitialised(Actor actor, Origin origin, uint64_t object = 0, uint64_t offset = 0);
  void race(const Timeline &timeline, uint64_t object, uint64_t offset, Trace later, Trace earlier);
  /// The access touches a byte that the site with this slot has written through a rival.
  void alias(Actor actor, uint64_t object, uint64_t offset, uint64_t rival, unsigned slot);
  /// `other` is a work-item that does otherwise, at a site of its own or at none.
  void divergence(Actor actor, std::string_view message, std::string_view fix, std::optional<Actor> other = {});

  /// The finding of each rule that has been broken, by its number, where that depends on nothing else.
  std::map<uint32_t, FindingId> broken_rules() const;

  Subject describe(uint64_t object) const;
  /// Of the group with this number, which may be smaller than the others.
  Size3 group_size(uint64_t group) const;

private:
  using Key = std::tuple<Kind, uint64_t, uint64_t, uint64_t>;
  struct Tally {
    FindingId id;
    uint64_t repeats = 0;
  };

  void once(const Key &key, const auto &fill);
  std::optional<Kind> diagnose(const Fault &fault) const;
  void explain(const Fault &fault, Finding &finding) const;
  void explain_overrun(const Fault &fault, const std::string &access, Finding &finding) const;
  std::string name_of(uint64_t object) const;
  Location at(uint64_t site, std::string label, std::optional<WorkItem> item) const;
  WorkItem work_item(uint64_t global_item) const;
  WorkItem work_item(Timeline::Author who) const;
  Size3 group_id(uint64_t group) const;

  const KernelMap &map_;
  const compiler::KernelInfo &kernel_;
  const NDRange range_;
  LaunchObjects &objects_;
  const HostTrace enqueued_at_;
  std::map<Key, Tally> tallies_;
  uint64_t path_ = 0;
};

} // namespace runnel::check
