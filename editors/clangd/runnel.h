// For clangd alone: the built-ins as Runnel's compiler has them. `runnel clangd` prints the settings that include it.
#pragma clang system_header

// Declarations, unlike Clang's table of built-ins, give completion and stay beside a program's own overloads.
#include <opencl-c.h>

#include "prelude_additions.h"

// The extensions call these atom_add and so on, and Runnel takes both names.
#define RUNNEL_ATOMICS(type, space)                                                                                    \
  type __attribute__((overloadable)) atomic_inc(volatile space type *p), atomic_dec(volatile space type *p),           \
      atomic_add(volatile space type *p, type value), atomic_sub(volatile space type *p, type value),                  \
      atomic_min(volatile space type *p, type value), atomic_max(volatile space type *p, type value),                  \
      atomic_and(volatile space type *p, type value), atomic_or(volatile space type *p, type value),                   \
      atomic_xor(volatile space type *p, type value), atomic_xchg(volatile space type *p, type value),                 \
      atomic_cmpxchg(volatile space type *p, type expected, type value);
RUNNEL_ATOMICS(long, __global)
RUNNEL_ATOMICS(long, __local)
RUNNEL_ATOMICS(ulong, __global)
RUNNEL_ATOMICS(ulong, __local)
#undef RUNNEL_ATOMICS
