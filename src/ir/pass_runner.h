#pragma once

#include <llvm/ADT/Twine.h>

#include <memory>

namespace llvm {
class Function;
class TargetMachine;
} // namespace llvm

namespace runnel::ir {

/// Runs LLVM's own function passes, named as `opt -passes=` names them. `wide-indvars` is `indvars` made safe,
/// `narrow-indvars` the same without its widening of counters, and `promote` is `sroa` with no poison for a read beyond
/// an array (out_of_bounds_reads.h). pass_runner.cpp names the passes of this folder.
class PassRunner {
public:
  explicit PassRunner(llvm::TargetMachine *machine);
  ~PassRunner();

  void run(llvm::Function &function, llvm::StringRef pipeline);

  /// Under RUNNEL_VERIFY_IR, throws unless the function is valid after the named pass. run() does this before its
  /// passes and after each.
  static void verify_after(const llvm::Twine &pass, const llvm::Function &function);

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws std::logic_error unless the function is valid.
void verify(const llvm::Function &function, const llvm::Twine &made_by);

} // namespace runnel::ir
