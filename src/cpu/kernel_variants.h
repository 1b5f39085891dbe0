#pragma once

#include "cpu/variant.h"
#include "runtime/command.h"

#include <list>

namespace runnel::cpu {

/// Decides which facts a kernel is compiled for, and keeps the results. The first code for a launch relies only on
/// facts that seldom change. Once it has run for about as long as a compile takes, it is made again, thoroughly, for
/// all that its launches have had in common.
class KernelVariants {
public:
  KernelVariants(const KernelSource &source, unsigned threads) : source_(source), threads_(threads) {}

  /// The variant to run a launch, whose local size is zero if the groups are free. It may not be prepared yet, and
  /// lives as long as this.
  Variant &choose(const Launch &launch);

private:
  /// First code, and what has become of the launches that it could run.
  struct Line {
    Variant *first;
    Variant *hot = nullptr;
    LaunchFacts common;
    /// Of the first code's running time, when it last was compiled again.
    uint64_t nanoseconds_repaid = 0;
  };

  Line &line_for(const Launch &launch);
  bool has_earned_compile(const Line &line) const;

  const KernelSource &source_;
  unsigned threads_;
  std::mutex mutex_;
  std::list<Variant> variants_;
  std::list<Line> lines_;
};

} // namespace runnel::cpu
