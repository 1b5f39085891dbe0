#pragma once

#include "devices/cpu/launch_shape.h"
#include "runtime/signature.h"

/// What launches have in common with the facts that code was made for.
namespace runnel::cpu {

/// A launch with the groups that are to run, as jit/policy.h wants it.
class GroupedLaunch {
public:
  GroupedLaunch(const compiler::KernelInfo &kernel, const Launch &launch, const Grouping &grouping);

  const Launch &launch() const { return launch_; }
  /// The groups that code for these facts runs: it may not know of merged ones.
  Grouping grouping_for(const LaunchFacts &facts) const;

  /// Runs for every launch, and so allocates nothing.
  bool fits(const LaunchFacts &facts) const;
  uint64_t kind() const { return kind_; }
  /// Everything that is true of it. With free groups, the facts hold for any that choose_free_groups() gives.
  LaunchFacts facts() const;
  /// Without what is likely to change from one launch to the next: values, and all that follows from the global size.
  LaunchFacts general_facts(std::span<const LaunchFacts> earlier) const;
  uint64_t signature() const { return signature_of(kernel_, launch_); }
  uint64_t items() const { return volume(launch_.range.global); }

private:
  const compiler::KernelInfo &kernel_;
  const Launch &launch_;
  Grouping grouping_;
  bool is_small_; ///< All its ids and objects are within `small_limit`.
  uint64_t kind_;
};

/// Drops from `facts` whatever `other` does not share.
void keep_common(LaunchFacts &facts, const LaunchFacts &other);

} // namespace runnel::cpu
