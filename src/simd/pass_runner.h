#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace runnel::simd {

/// Runs LLVM's own function passes, named as `opt -passes=` names them. `narrow-indvars` is `indvars` without its
/// widening of counters.
class PassRunner {
public:
  explicit PassRunner(llvm::TargetMachine *machine);
  ~PassRunner();

  void run(llvm::Function &function, llvm::StringRef pipeline);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace runnel::simd
