#pragma once

#include "simd/options.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace runnel::cpu {

/// The CPU that code is generated for: the host's, or the one that RUNNEL_CPU names.
struct HostTarget {
  std::string cpu;
  std::string features;
  simd::Target simd;
  bool has_fma = false;
  bool has_avx = false;
  unsigned forced_width = 0;

  static const HostTarget &get();
  std::unique_ptr<llvm::TargetMachine> create_machine(bool optimise) const;
};

} // namespace runnel::cpu
