#pragma once

#include "devices/check/report/finding.h"
#include "protocol/kernel_map.h"

namespace runnel::check {

/// When in a launch an access was made, and by whom: a phase, and below it the work-item's place in its group.
using Stamp = uint64_t;
inline constexpr unsigned stamp_bits = 40;

/// Says which accesses of a launch are ordered. Groups run one after another, and each barrier or release starts a new
/// phase, so that most questions are one comparison of stamps.
///
/// Atomics order more here than the language promises: who acquires is taken to have seen all that was released before,
/// through whichever atomic. That hides some races, and invents none.
class Timeline {
public:
  struct Author {
    uint64_t group;
    unsigned item;
  };

  Timeline(size_t group_size, unsigned sub_group_size);

  /// Stands for the work-item in the accesses of async copies.
  unsigned copier() const { return item_mask_; }
  Stamp stamp(unsigned item) const { return now_ | item; }
  bool has_run_out() const { return now_ >> stamp_bits != 0; }
  Author author(Stamp stamp) const;
  bool is_of_this_group(Stamp stamp) const { return stamp >= group_start_; }
  /// The site of the first barrier that this group has passed since, if it has.
  std::optional<uint32_t> barrier_after(Stamp stamp) const;

  bool is_ordered(Stamp earlier, unsigned item, bool is_local) const {
    if (!is_of_this_group(earlier)) return is_local || is_ordered_by_atomics(earlier, item);
    const unsigned other = earlier & item_mask_;
    if (other == item || earlier < (other == copier() ? last_wait_ : fenced_[is_local])) return true;
    return has_item_state_ && other != copier() && item != copier() && is_ordered_in_group(earlier, item, is_local);
  }

  void begin_group(uint64_t group);
  void pass_barrier(uint32_t site, unsigned fences);
  void pass_wait();
  void pass_sub_group_barrier(unsigned item, unsigned fences);
  void pass_fence(unsigned item, const Site &fence, unsigned fences);
  /// The two halves of an atomic, each of which does what its order and the fences around it call for.
  void acquire(unsigned item, const Site &atomic, uint64_t key);
  void release(unsigned item, const Site &atomic, uint64_t key, bool is_local);
  /// Whether any work-item has released through an atomic.
  bool has_synchronised() const { return !released_.empty(); }

private:
  /// Each stamp bounds the accesses that it covers.
  struct Item {
    Stamp sub_group_fenced[2] = {};
    Stamp fenced = 0, fenced_for_device = 0;
    Stamp published = 0;
    Stamp seen = 0; ///< By relaxed atomics, for a later fence to acquire.
    Stamp acquired = 0;
  };
  /// Groups that follow each other and take equally many phases.
  struct Run {
    Stamp start, each;
    uint64_t first_group;
  };
  struct Group {
    Stamp any_acquired = 0, acquired = 0;
    Stamp any_fenced = 0, fenced = 0;
  };

  Stamp tick() { return now_ += item_mask_ + 1; }
  Item &state(unsigned item);
  bool is_ordered_in_group(Stamp earlier, unsigned item, bool is_local) const;
  bool is_ordered_by_atomics(Stamp earlier, unsigned item) const;

  const size_t group_size_;
  const unsigned sub_group_size_, item_mask_;
  Stamp now_ = 0, group_start_ = 0, last_wait_ = 0;
  Stamp fenced_[2] = {}; ///< Global, local.
  uint64_t group_number_ = 0;
  Group group_;
  bool has_item_state_ = false;
  std::vector<Item> items_;
  std::vector<Run> runs_;
  std::vector<std::pair<Stamp, uint32_t>> barriers_; ///< This group's, with their sites.
  std::vector<Stamp> released_;                      ///< The latest release through each atomic. Some share an entry.
  std::vector<Stamp> published_by_item_, published_by_group_;
};

} // namespace runnel::check
