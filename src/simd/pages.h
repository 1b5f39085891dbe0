#pragma once

#include <llvm/IR/IRBuilder.h>

namespace runnel::simd {

/// The smallest that any processor has.
inline constexpr int64_t line_bytes = 64, page_bytes = 4096;

/// One flag. If it is true and any of the bytes may be read, all may.
inline llvm::Value *lies_in_one_page(llvm::IRBuilder<> &builder, llvm::Value *start, int64_t bytes) {
  if (bytes > page_bytes) return builder.getFalse();
  llvm::Value *low = builder.CreateFreeze(builder.CreatePtrToInt(start, builder.getInt32Ty()));
  return builder.CreateICmpULE(builder.CreateAnd(low, page_bytes - 1), builder.getInt32(page_bytes - bytes));
}

} // namespace runnel::simd
