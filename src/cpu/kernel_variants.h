#pragma once

#include "cpu/variant.h"
#include "runtime/command.h"

#include <list>

namespace runnel::cpu {

/// Decides which facts a kernel is compiled for, and keeps the results.
class KernelVariants {
public:
  explicit KernelVariants(const KernelSource &source) : source_(source) {}

  /// The variant to run a launch whose local size is settled. It may not be prepared yet, and lives as long as this.
  Variant &choose(const Launch &launch);

private:
  const KernelSource &source_;
  std::mutex mutex_;
  std::list<Variant> variants_;
};

} // namespace runnel::cpu
