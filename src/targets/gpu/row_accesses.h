#pragma once

#include "ir/trip_counts.h"

namespace runnel::gpu {

/// An access of a buffer that moves on by one element in each trip of a loop, along a row of the thread's own.
struct RowAccess {
  enum Way : uint8_t {
    Ahead,    ///< A load in every trip of a counted loop, of what the loop has not written.
    OnDemand, ///< Any other load of what it never writes.
    Recalled, ///< A load of what `store` wrote `lag` trips before.
    Gathered, ///< A store in every trip of a counted loop, which no other access observes.
  };
  llvm::Instruction *access;
  const llvm::SCEV *first_offset; ///< From `base`, in 32 bits.
  llvm::Value *base;
  int64_t step;          ///< Bytes, and negative if it walks backwards.
  bool is_aligned_alike; ///< Whether all threads' rows start at the same place in a vector.
  Way way = OnDemand;
  llvm::Instruction *store = nullptr;
  unsigned lag = 0;
};

/// Neighbouring threads differ by one in each of `across`, and the work-items that one thread may run in `within`.
struct ThreadIds {
  llvm::SmallVector<llvm::Value *, 2> across;
  llvm::Value *within = nullptr;
};

/// No object may exceed 2 GiB. The loop is in simplified form, and `is_counted` says that its latch is its one exit.
llvm::SmallVector<RowAccess> find_row_accesses(const llvm::Loop &loop, bool is_counted, const ThreadIds &ids,
                                               ir::TripCounts &trips);

} // namespace runnel::gpu
