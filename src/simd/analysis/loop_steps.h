#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace runnel::simd {

/// How much integers and addresses change from one trip of a loop to the next, at the same trips of its inner loops.
/// It takes nothing to wrap, so it is good for hints only.
class LoopSteps {
public:
  LoopSteps(const llvm::Loop &loop, const llvm::LoopInfo &loops) : loop_(loop), loops_(loops) {}

  /// Unknown unless it is a constant.
  std::optional<int64_t> of(const llvm::Value *value, unsigned depth = 0);

private:
  std::optional<int64_t> of_counter(const llvm::PHINode &phi, unsigned depth);
  std::optional<int64_t> of_instruction(const llvm::Instruction &instruction, unsigned depth);

  const llvm::Loop &loop_;
  const llvm::LoopInfo &loops_;
  llvm::DenseMap<const llvm::Value *, std::optional<int64_t>> known_;
};

} // namespace runnel::simd
