#pragma once

#include "targets/cpu/host_target.h"

#include <llvm/IR/IRBuilder.h>

namespace runnel::cpu {

/// All that differs between the architectures of CPUs. Each has a folder here. Code is for HostTarget::get().
class InstructionSet {
public:
  virtual ~InstructionSet() = default;

  virtual const char *triple() const = 0;
  virtual void register_with_llvm() const = 0;

  /// What the processor runs, or its part in common with the CPU that it names. It need not be this process's own.
  virtual HostTarget describe(const Processor &processor) const = 0;
  virtual std::optional<HostTarget> named(std::string_view cpu) const = 0;
  virtual std::vector<std::string> names() const = 0;

  /// Gives an address just above all of its caller's frame.
  virtual llvm::Intrinsic::ID top_of_frame() const = 0;
  /// `__runnel_rsqrt_estimate`, for one register of floats.
  virtual llvm::Value *estimate_rsqrt(llvm::IRBuilder<> &builder, llvm::Value *x) const = 0;
  /// As simd::declare_permute() says.
  virtual llvm::Value *permute_words(llvm::IRBuilder<> &builder, llvm::Value *low, llvm::Value *high,
                                     llvm::Value *indices) const = 0;
  /// After LLVM's last passes on an optimised function, which may have work-items or trips in lanes.
  virtual void polish(llvm::Function &function, const simd::Options &options, bool has_lanes) const = 0;
  /// The last step for every function, optimised or not.
  virtual void finish(llvm::Function &function) const = 0;
};

const InstructionSet &x86();
const InstructionSet &aarch64();

inline const InstructionSet &instruction_set(Architecture architecture = HostTarget::get().architecture) {
  return architecture == Architecture::X86 ? x86() : aarch64();
}

} // namespace runnel::cpu
