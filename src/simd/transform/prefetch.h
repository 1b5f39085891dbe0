#pragma once

#include <llvm/IR/IRBuilder.h>

namespace runnel::simd {

/// Fetches ahead where the processor would not: it follows only walks within a page, and only so many at once. That
/// leaves loops that walk down a column of a buffer, and tiles or sums that touch many rows in each trip. With many
/// `items`, it also leaves the few rows of a stencil, each of which stalls at every new page.
///
///     for (k = 0; k < n; k++)      =>    for (k = 0; k < n; k++)
///       sum += b[k * 1024 + x];            prefetch(&b[(k + 8) * 1024 + x]), sum += b[k * 1024 + x];
///
/// Whether fetching along rows gains depends on the processor. Returns whether it does any, which `spares_streams`
/// forbids.
bool add_prefetches(llvm::Function &function, uint64_t items, bool spares_streams = false);

enum class Intent : uint8_t { Read, Write };
/// As LLVM numbers them.
enum class Cache : uint8_t { Second = 2, First = 3 };
void emit_prefetch(llvm::IRBuilder<> &builder, llvm::Value *address, Intent intent = Intent::Read,
                   Cache into = Cache::Second);

inline bool is_prefetch(const llvm::Instruction &call) {
  return llvm::isa<llvm::CallInst>(call) &&
         llvm::cast<llvm::CallInst>(call).getIntrinsicID() == llvm::Intrinsic::prefetch;
}

} // namespace runnel::simd
