#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Gives a loop that tests its compare-and-exchange first the form of one that tests it last. Rotating it would copy
/// the first try, and hide what it does. Returns whether there was one.
///
///     old = *p, sum = old + x;                          seen = *p;
///     while ((seen = cmpxchg(p, old, sum)) != old)  =>  do old = seen;
///       old = seen, sum = old + x;                      while ((seen = cmpxchg(p, old, old + x)) != old);
///
/// A try that comes straight after the read becomes an atomic addition, whatever was to follow if it failed. So does
/// the other way to add reals:
///
///     while ((x = xchg(p, xchg(p, 0) + x)) != 0);       =>  atomicrmw fadd p, x
bool straighten_retry_loops(llvm::Function &function);

/// Turns the loop by which programs add to memory atomically into one operation, which a GPU has in hardware and whose
/// purpose later passes can see. Returns whether there was one.
///
///     do old = *p;                                =>    old = atomicrmw fadd p, x
///     while (cmpxchg(p, old, old + x) != old);
bool recognise_atomic_additions(llvm::Function &function);

/// Locks are made of relaxed exchanges, across which LLVM moves any access that it knows to be elsewhere, such as that
/// of a neighbouring field. This makes them acquire and release. One that is later found to add is relaxed again.
void order_exchanges(llvm::Function &function);

} // namespace runnel::ir
