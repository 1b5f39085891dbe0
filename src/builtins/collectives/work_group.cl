// Work-group collectives. Each sub-group combines its own values into its slot of local memory, and between two
// barriers the first sub-group combines the slots.
//
// No third barrier is needed before the next collective: outside the pair a sub-group touches only its own slot and
// reads the result, which is written only inside it.
#include "collectives/combine.h"

// Defined in beyond_the_language.ll: two slots, then one for each sub-group.
local ulong *__runnel_group_scratch(void);

#define BROADCAST_SLOT(T) (*(local T *)__runnel_group_scratch())
#define RESULT_SLOT(T) (*(local T *)(__runnel_group_scratch() + 1))
#define SLOT(T, sub_group) (*(local T *)(__runnel_group_scratch() + 2 + (sub_group)))

#define JOIN_add(a, b) ((a) + (b))
#define JOIN_mul(a, b) ((a) * (b))
#define JOIN_and(a, b) ((a) & (b))
#define JOIN_or(a, b) ((a) | (b))
#define JOIN_xor(a, b) ((a) ^ (b))
#define JOIN_min(a, b) __builtin_elementwise_min(a, b)
#define JOIN_max(a, b) __builtin_elementwise_max(a, b)

#define COLLECTIVES(NAME, OPERATION, IDENTITY, T)                                                                      \
  static void publish_##NAME##_##T(T value) {                                                                          \
    T part = COMBINE(T, value, IDENTITY, OPERATION, RUNNEL_REDUCE);                                                    \
    __runnel_sub_group_barrier();                                                                                      \
    if (get_sub_group_local_id() == 0) SLOT(T, get_sub_group_id()) = part;                                             \
    __runnel_barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
  }                                                                                                                    \
                                                                                                                       \
  BUILTIN T work_group_reduce_##NAME(T value) {                                                                        \
    publish_##NAME##_##T(value);                                                                                       \
    if (get_sub_group_id() == 0) {                                                                                     \
      T total = IDENTITY;                                                                                              \
      for (int i = get_sub_group_local_id(); i < (int)get_num_sub_groups(); i += __runnel_sub_group_size())            \
        total = JOIN_##NAME(total, SLOT(T, i));                                                                        \
      total = COMBINE(T, total, IDENTITY, OPERATION, RUNNEL_REDUCE);                                                   \
      if (get_sub_group_local_id() == 0) RESULT_SLOT(T) = total;                                                       \
    }                                                                                                                  \
    __runnel_barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
    return RESULT_SLOT(T);                                                                                             \
  }                                                                                                                    \
                                                                                                                       \
  /* The values of all earlier sub-groups, combined. */                                                                \
  static T before_sub_group_##NAME##_##T(T value) {                                                                    \
    publish_##NAME##_##T(value);                                                                                       \
    if (get_sub_group_id() == 0) {                                                                                     \
      T total = IDENTITY;                                                                                              \
      int count = get_num_sub_groups();                                                                                \
      for (int first = 0; first < count; first += __runnel_sub_group_size()) {                                         \
        int i = first + (int)get_sub_group_local_id();                                                                 \
        T part = i < count ? SLOT(T, i) : (T)IDENTITY;                                                                 \
        T before = COMBINE(T, part, IDENTITY, OPERATION, RUNNEL_SCAN_EXCLUSIVE);                                       \
        if (i < count) SLOT(T, i) = JOIN_##NAME(total, before);                                                        \
        total = JOIN_##NAME(total, COMBINE(T, part, IDENTITY, OPERATION, RUNNEL_REDUCE));                              \
      }                                                                                                                \
    }                                                                                                                  \
    __runnel_barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
    return SLOT(T, get_sub_group_id());                                                                                \
  }                                                                                                                    \
                                                                                                                       \
  BUILTIN T work_group_scan_inclusive_##NAME(T value) {                                                                \
    T before = before_sub_group_##NAME##_##T(value);                                                                   \
    return JOIN_##NAME(before, COMBINE(T, value, IDENTITY, OPERATION, RUNNEL_SCAN_INCLUSIVE));                         \
  }                                                                                                                    \
                                                                                                                       \
  BUILTIN T work_group_scan_exclusive_##NAME(T value) {                                                                \
    T before = before_sub_group_##NAME##_##T(value);                                                                   \
    return JOIN_##NAME(before, COMBINE(T, value, IDENTITY, OPERATION, RUNNEL_SCAN_EXCLUSIVE));                         \
  }
FOR_EACH_WIDE_INTEGER_OR_FLOAT_OPERATION(COLLECTIVES)
// Only SPIR-V has these for narrow integers, and the operations below.
FOR_EACH_NARROW_INTEGER_OPERATION(COLLECTIVES)

#define PRODUCTS(T, ...) COLLECTIVES(mul, RUNNEL_MUL, 1, T)
FOR_TYPES(PRODUCTS, )
#define BITWISE(T, ...)                                                                                                \
  COLLECTIVES(and, RUNNEL_AND, -1, T) COLLECTIVES(or, RUNNEL_OR, 0, T) COLLECTIVES(xor, RUNNEL_XOR, 0, T)
FOR_INTEGER_TYPES(BITWISE, )

#define LOGICAL(FORM, NAME)                                                                                            \
  BUILTIN int work_group_##FORM##_logical_##NAME(int predicate) { return work_group_##FORM##_##NAME((int)(predicate != 0)) & 1; }
#define LOGICAL_FORMS(NAME) LOGICAL(reduce, NAME) LOGICAL(scan_inclusive, NAME) LOGICAL(scan_exclusive, NAME)
LOGICAL_FORMS(and)
LOGICAL_FORMS(or)
LOGICAL_FORMS(xor)

BUILTIN int work_group_any(int predicate) { return work_group_reduce_max((int)(predicate != 0)); }
BUILTIN int work_group_all(int predicate) { return work_group_reduce_min((int)(predicate != 0)); }

#define BROADCASTS(T, ...)                                                                                             \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                              \
    if (get_local_linear_id() == (z * get_local_size(1) + y) * get_local_size(0) + x) BROADCAST_SLOT(T) = value;       \
    __runnel_barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
    T result = BROADCAST_SLOT(T);                                                                                      \
    __runnel_barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
    return result;                                                                                                     \
  }                                                                                                                    \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }         \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
FOR_TYPES(BROADCASTS, )
