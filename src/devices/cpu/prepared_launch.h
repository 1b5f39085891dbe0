#pragma once

#include "devices/cpu/partial_sums.h"
#include "devices/cpu/task.h"
#include "devices/cpu/variant.h"

#include <boost/container/small_vector.hpp>

namespace runnel::cpu {

/// A launch with its code ready and its memory laid out.
class PreparedLaunch {
public:
  PreparedLaunch(const Launch &launch, const Size3 &local, Variant &variant, unsigned threads);
  PreparedLaunch(const PreparedLaunch &other);

  Variant &variant() const { return variant_; }
  Size3 local_size() const { return {record_.local_size[0], record_.local_size[1], record_.local_size[2]}; }
  /// What threads claim: groups, or as many at a time as fill the lanes.
  uint64_t units() const { return (groups() - 1) / variant_.needs().groups_at_a_time + 1; }
  std::optional<uint64_t> expected_nanoseconds() const { return variant_.time().predict(items_, scalars_); }
  bool has_uniform_groups() const;
  /// Whether its atomics would do without locks on one thread.
  bool may_run_solo() const { return may_run_solo_; }
  /// Whether copies of sums spare all threads their locks anyway.
  bool needs_no_locks() const {
    return sums_.size() == variant_.needs().accumulators.size() && !sums_.empty() &&
           !variant_.needs().has_other_atomics;
  }

  /// Into how many slices its sums are cut, if they are worth adding up on all threads afterwards. Otherwise 0.
  uint64_t slices_of_sums() const;

  /// Gives a thread its next units, if it is one of several that share the launch.
  using More = std::function<std::optional<Claims::Run>()>;
  /// Runs units on this thread, and returns the nanoseconds that they took. With `kept`, it leaves its sums there.
  uint64_t run(Claims::Run first, const More &more, AtomicsTicket::Wish wish = AtomicsTicket::Wish::Shared,
               KeptSums *kept = nullptr) const;
  /// Returns the nanoseconds too.
  uint64_t add_up(const KeptSums &kept, Claims::Run slices) const;
  /// With no time if it says nothing of the next launch.
  void conclude(std::optional<uint64_t> nanoseconds) const;

private:
  /// Off the heap if it is small, as an allocation would add a tenth to a tiny launch.
  using ArgumentBlock =
      boost::container::small_vector<std::byte, 256, void,
                                     boost::container::small_vector_options_t<boost::container::inplace_alignment<16>>>;

  const compiler::KernelInfo &info() const { return variant_.source().info; }
  uint64_t groups() const { return record_.group_count[0] * record_.group_count[1] * record_.group_count[2]; }
  uint64_t place_local_arguments(const Launch &launch, uint64_t start);
  void run_groups(const LaunchRecord &record, std::byte *arena, Claims::Run units) const;

  Variant &variant_;
  Supervisor *supervisor_;
  uint64_t items_;
  uint64_t scalars_;
  bool may_run_solo_;
  ArgumentBlock placed_arguments_;
  LaunchRecord record_;
  std::vector<SharedSum> sums_;
};

} // namespace runnel::cpu
