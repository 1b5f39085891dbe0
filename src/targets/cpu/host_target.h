#pragma once

#include "protocol/processor.h"
#include "simd/options.h"

#include <memory>
#include <optional>
#include <string>

namespace llvm {
class TargetMachine;
}

namespace runnel::cpu {

/// The CPU that code is generated for: the host's, or the one that RUNNEL_CPU names.
struct HostTarget {
  Architecture architecture = own_architecture;
  std::string cpu;       ///< Whose instructions LLVM may use, with the features.
  std::string tuned_for; ///< What users know it as.
  std::string features;
  simd::Target simd;
  bool has_fma = false;
  bool has_half_arithmetic = false;
  bool saturates_conversions = false; ///< Its own conversions of reals to integers do.
  bool is_narrowed = false;           ///< To the CPU that is named.
  // As in Processor.
  unsigned forced_width = 0;
  bool is_watched = false;
  unsigned required_sub_group_size = 0; ///< By the kernel at hand.

  /// That of the innermost TargetScope, or else of this process.
  static const HostTarget &get();
  static HostTarget of(const Processor &processor);
  /// Any CPU or level that LLVM knows, of either architecture, whether or not the host covers it.
  static std::optional<HostTarget> named(std::string_view cpu);
  std::unique_ptr<llvm::TargetMachine> create_machine(bool optimise) const;
};

/// While it lives, HostTarget::get() on this thread gives this target.
class TargetScope {
public:
  explicit TargetScope(const HostTarget &target);
  TargetScope(const TargetScope &) = delete;
  ~TargetScope();

private:
  const HostTarget *outer_;
};

} // namespace runnel::cpu
