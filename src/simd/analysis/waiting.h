#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Function.h>

namespace runnel::simd {

/// The headers of the loops in which a work-item may wait for another: they poll an atomic or a volatile global, and
/// have no bound on their trips. With `in_lock_step`, of those in which a lane may wait for another lane. That takes in
/// loops that only try a compare-and-exchange again, and leaves out those that count or pass a barrier.
///
///     while (atomic_xchg(lock, 1));                        waits
///     for (i = 0; i < n && atomic_xchg(lock, 1); i++);     waits in lock step
///     for (i = 0; i < 9 && atomic_xchg(lock, 1); i++);     only watches
llvm::SetVector<llvm::BasicBlock *> waiting_loops(llvm::Function &item, bool in_lock_step);

/// Whether the function or any of its helpers has such a loop.
bool may_wait(llvm::Function &item, bool in_lock_step);
/// Stricter than its opposite: each loop around an atomic's result ends whatever other threads do.
bool surely_never_waits(llvm::Function &item);
/// Lets the calls of a helper count as polls, if it makes any. Callees come first.
void note_polling(llvm::Function &helper);
/// Those too in which it may give up after a while: they watch one place, or end on what they find.
llvm::SetVector<llvm::BasicBlock *> watching_loops(llvm::Function &item);

} // namespace runnel::simd
