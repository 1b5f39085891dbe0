#pragma once

#include "instrument/workshop.h"

namespace runnel::check {

/// The hook that a broken rule calls. Its last argument is the Origin of its values, which excuses it unless it is 0:
/// an uninitialised value may be computed with.
inline constexpr llvm::StringLiteral rule_hook = "broken_rule";

bool is_never(llvm::Value *condition);

/// Compiles the rules that one instruction's values must keep. The builder stands before that instruction at first,
/// and stays in the same spot of the user's code from one rule to the next.
class Rules {
public:
  /// What a report shows, in place of a `{}` in the rule's message.
  struct Shown {
    llvm::Value *value;
    Notation notation;
  };

  Rules(Workshop &shop, llvm::Instruction &instruction);

  /// The condition may be a vector, and the report then shows the first component for which it holds. For
  /// `implied`, see Workshop::doubt.
  void forbid(llvm::Value *is_broken, Rule rule, llvm::ArrayRef<Shown> values = {}, llvm::Value *implied = nullptr);
  void stand_after();

  llvm::Value *at_least_float(llvm::Value *real);
  /// In magnitude. True of NaN.
  llvm::Value *exceeds(llvm::Value *real, double bound);
  llvm::Value *is_not_finite(llvm::Value *real);

private:
  llvm::Value *as_word(const Shown &shown, llvm::Value *is_broken);

  Workshop &shop_;
  llvm::IRBuilder<> &builder_;
  llvm::Instruction &instruction_;
};

} // namespace runnel::check
