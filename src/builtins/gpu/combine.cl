// __runnel_sub_group_combine for devices that have only shuffles and ballots.
#include "overloads.h"
#include "primitives.h"

#define JOIN_NUMBERS(a, b)                                                                                             \
  (operation == RUNNEL_ADD   ? a + b                                                                                   \
   : operation == RUNNEL_MUL ? a * b                                                                                   \
   : operation == RUNNEL_MIN ? __builtin_elementwise_min(a, b)                                                         \
                             : __builtin_elementwise_max(a, b))
#define JOIN_INTEGERS(a, b)                                                                                            \
  (operation == RUNNEL_AND   ? a & b                                                                                   \
   : operation == RUNNEL_OR  ? a | b                                                                                   \
   : operation == RUNNEL_XOR ? a ^ b                                                                                   \
                             : JOIN_NUMBERS(a, b))

#define COMBINE_BY_SHUFFLES(T, JOIN)                                                                                   \
  HELPER T join(T a, T b, uint operation) { return JOIN(a, b); }                                                       \
                                                                                                                       \
  T __runnel_combine_by_shuffles_##T(T value, T identity, uint operation, uint mode, uint cluster) {                   \
    uint size = __runnel_sub_group_size(), lane = get_sub_group_local_id();                                            \
    ulong present = __runnel_sub_group_ballot(true);                                                                   \
    if (UNLIKELY(present != ULONG_MAX >> (64 - size))) {                                                               \
      T total = identity;                                                                                              \
      for (; present; present &= present - 1) {                                                                        \
        uint from = __builtin_ctzl(present);                                                                           \
        T joined = join(total, __runnel_sub_group_shuffle_##T(value, from), operation);                                \
        bool counts = mode == RUNNEL_REDUCE ? (from ^ lane) < cluster : from < lane + (mode == RUNNEL_SCAN_INCLUSIVE); \
        total = counts ? joined : total;                                                                               \
      }                                                                                                                \
      return total;                                                                                                    \
    }                                                                                                                  \
    if (mode == RUNNEL_REDUCE) {                                                                                       \
      _Pragma("unroll") for (uint step = 1; step < cluster; step *= 2)                                                 \
        value = join(value, __runnel_sub_group_shuffle_##T(value, lane ^ step), operation);                            \
      return value;                                                                                                    \
    }                                                                                                                  \
    _Pragma("unroll") for (uint step = 1; step < size; step *= 2) {                                                    \
      T joined = join(__runnel_sub_group_shuffle_##T(value, lane - step), value, operation);                           \
      value = lane >= step ? joined : value;                                                                           \
    }                                                                                                                  \
    if (mode == RUNNEL_SCAN_INCLUSIVE) return value;                                                                   \
    T before = __runnel_sub_group_shuffle_##T(value, lane - 1);                                                        \
    return lane ? before : identity;                                                                                   \
  }
FOR_INTEGER_TYPES(COMBINE_BY_SHUFFLES, JOIN_INTEGERS)
FOR_REAL_TYPES(COMBINE_BY_SHUFFLES, JOIN_NUMBERS)
