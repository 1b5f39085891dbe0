#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>

namespace runnel::ir {

/// What GEPs add to a pointer: a constant, and variables with their scales.
struct ByteOffset {
  llvm::SmallMapVector<llvm::Value *, llvm::APInt, 4> variables;
  llvm::APInt constant{64, 0};

  /// Fails for a type of no fixed size.
  bool add(const llvm::GetElementPtrInst &step) {
    return step.collectOffset(step.getDataLayout(), 64, variables, constant);
  }
};

} // namespace runnel::ir
