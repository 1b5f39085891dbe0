// The atomics of OpenCL C 2.0. Each has the widest scope, which serves for every narrower one.
// Clang declares only the generic overloads where that address space exists; inlining shows the named one.
#include "overloads.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define LIST(...) __VA_ARGS__

// The forms of NAME with no order, with an order, and with a scope too. BODY sees `order`.
#define FORMS(RESULT, NAME, PARAMETERS, ARGUMENTS, BODY)                                                               \
  BUILTIN RESULT NAME##_explicit(LIST PARAMETERS, memory_order order) { return BODY; }                                 \
  BUILTIN RESULT NAME##_explicit(LIST PARAMETERS, memory_order order, memory_scope scope) {                            \
    return NAME##_explicit(LIST ARGUMENTS, order);                                                                     \
  }                                                                                                                    \
  BUILTIN RESULT NAME PARAMETERS { return NAME##_explicit(LIST ARGUMENTS, memory_order_seq_cst); }

#define COMPARE_EXCHANGE(NAME, T, WORD)                                                                                \
  BUILTIN bool NAME##_explicit(volatile atomic_##T *object, T *expected, T value, memory_order success,                \
                               memory_order failure) {                                                                 \
    return __atomic_compare_exchange_n((WORD *)object, (WORD *)expected, as_##WORD(value), false, success, failure);   \
  }                                                                                                                    \
  BUILTIN bool NAME##_explicit(volatile atomic_##T *object, T *expected, T value, memory_order success,                \
                               memory_order failure, memory_scope scope) {                                             \
    return NAME##_explicit(object, expected, value, success, failure);                                                 \
  }                                                                                                                    \
  BUILTIN bool NAME(volatile atomic_##T *object, T *expected, T value) {                                               \
    return NAME##_explicit(object, expected, value, memory_order_seq_cst, memory_order_seq_cst);                       \
  }

// WORD is the unsigned integer of T's size.
#define ACCESSES(T, WORD)                                                                                              \
  BUILTIN void atomic_init(volatile atomic_##T *object, T value) { *(WORD *)object = as_##WORD(value); }               \
  FORMS(T, atomic_load, (volatile atomic_##T * object), (object), as_##T(__atomic_load_n((WORD *)object, order)))      \
  FORMS(void, atomic_store, (volatile atomic_##T * object, T value), (object, value),                                  \
        __atomic_store_n((WORD *)object, as_##WORD(value), order))                                                     \
  FORMS(T, atomic_exchange, (volatile atomic_##T * object, T value), (object, value),                                  \
        as_##T(__atomic_exchange_n((WORD *)object, as_##WORD(value), order)))                                          \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, WORD)                                                            \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, WORD)
ACCESSES(int, uint)
ACCESSES(uint, uint)
ACCESSES(float, uint)
ACCESSES(long, ulong)
ACCESSES(ulong, ulong)
ACCESSES(double, ulong)

#define FETCH(OPERATION, T, OPERAND)                                                                                   \
  FORMS(T, atomic_fetch_##OPERATION, (volatile atomic_##T * object, OPERAND value), (object, value),                   \
        __atomic_fetch_##OPERATION((T *)object, value, order))

#define FETCHES(OPERATION)                                                                                             \
  FETCH(OPERATION, int, int) FETCH(OPERATION, uint, uint) FETCH(OPERATION, long, long) FETCH(OPERATION, ulong, ulong)
FETCHES(add)
FETCHES(sub)
FETCHES(and)
FETCHES(or)
FETCHES(xor)
FETCHES(min)
FETCHES(max)
// atomic_uintptr_t with a ptrdiff_t.
FETCH(add, ulong, long)
FETCH(sub, ulong, long)

FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * flag), (flag), atomic_exchange_explicit(flag, 1, order))
FORMS(void, atomic_flag_clear, (volatile atomic_flag * flag), (flag), atomic_store_explicit(flag, 0, order))

// cl_ext_float_atomics, whose overloads Clang declares for each address space.
#define REAL_FETCH(SPACE, OPERATION, T)                                                                                \
  FORMS(T, atomic_fetch_##OPERATION, (volatile SPACE atomic_##T * object, T value), (object, value),                   \
        __atomic_fetch_##OPERATION((SPACE T *)object, value, order))
#define REAL_FETCHES(SPACE, T)                                                                                         \
  REAL_FETCH(SPACE, add, T) REAL_FETCH(SPACE, sub, T) REAL_FETCH(SPACE, min, T) REAL_FETCH(SPACE, max, T)
#define IN_SPACES(T) REAL_FETCHES(global, T) REAL_FETCHES(local, T) REAL_FETCHES(generic, T)
IN_SPACES(float)
IN_SPACES(double)
