#pragma once

#include <llvm/IR/IRBuilder.h>

namespace runnel::ir {

/// The element at `place`, by halving the candidates with each of its bits. Past their end it is any of them.
inline llvm::Value *select_among(llvm::IRBuilder<> &builder, llvm::SmallVector<llvm::Value *, 16> elements,
                                 llvm::Value *place) {
  for (size_t bit = 1; bit < elements.size(); bit *= 2) {
    llvm::Value *is_high = builder.CreateIsNotNull(builder.CreateAnd(place, bit));
    for (size_t low = 0; low + bit < elements.size(); low += 2 * bit)
      elements[low] = builder.CreateSelect(is_high, elements[low + bit], elements[low]);
  }
  return elements[0];
}

} // namespace runnel::ir
