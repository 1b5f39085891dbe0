// Reductions and scans over a sub-group.
#include "collectives/combine.h"

#define SCANS(PREFIX, NAME, OPERATION, IDENTITY, T, OPERAND)                                                           \
  BUILTIN T PREFIX##_reduce_##NAME(T value) { return COMBINE(T, OPERAND, IDENTITY, OPERATION, RUNNEL_REDUCE); }        \
  BUILTIN T PREFIX##_scan_inclusive_##NAME(T value) {                                                                  \
    return COMBINE(T, OPERAND, IDENTITY, OPERATION, RUNNEL_SCAN_INCLUSIVE);                                            \
  }                                                                                                                    \
  BUILTIN T PREFIX##_scan_exclusive_##NAME(T value) {                                                                  \
    return COMBINE(T, OPERAND, IDENTITY, OPERATION, RUNNEL_SCAN_EXCLUSIVE);                                            \
  }

#define OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, SIZE)                                                              \
  case SIZE: return __runnel_sub_group_combine_##T(OPERAND, IDENTITY, OPERATION, RUNNEL_REDUCE, SIZE);

// The language wants a constant cluster size, but Clang accepts any, and the primitive must have a constant.
#define CLUSTERED(NAME, OPERATION, IDENTITY, T, OPERAND)                                                               \
  BUILTIN T sub_group_clustered_reduce_##NAME(T value, uint cluster) {                                                 \
    switch (cluster < __runnel_sub_group_size() ? cluster : 0) {                                                       \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 1)                                                                   \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 2)                                                                   \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 4)                                                                   \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 8)                                                                   \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 16)                                                                  \
      OF_CLUSTER(T, OPERAND, IDENTITY, OPERATION, 32)                                                                  \
    default: return COMBINE(T, OPERAND, IDENTITY, OPERATION, RUNNEL_REDUCE);                                           \
    }                                                                                                                  \
  }

#define NON_UNIFORM(NAME, OPERATION, IDENTITY, T, OPERAND)                                                             \
  SCANS(sub_group_non_uniform, NAME, OPERATION, IDENTITY, T, OPERAND) CLUSTERED(NAME, OPERATION, IDENTITY, T, OPERAND)

#define EVERY_FORM(NAME, OPERATION, IDENTITY, T)                                                                       \
  SCANS(sub_group, NAME, OPERATION, IDENTITY, T, value) NON_UNIFORM(NAME, OPERATION, IDENTITY, T, value)
FOR_EACH_NARROW_INTEGER_OPERATION(EVERY_FORM)
FOR_EACH_WIDE_INTEGER_OR_FLOAT_OPERATION(EVERY_FORM)

#define PRODUCTS(T, ...) NON_UNIFORM(mul, RUNNEL_MUL, 1, T, value)
FOR_TYPES(PRODUCTS, )

#define BITWISE(T, ...)                                                                                                \
  NON_UNIFORM(and, RUNNEL_AND, (T) - 1, T, value)                                                                      \
  NON_UNIFORM(or, RUNNEL_OR, 0, T, value) NON_UNIFORM(xor, RUNNEL_XOR, 0, T, value)
FOR_INTEGER_TYPES(BITWISE, )

NON_UNIFORM(logical_and, RUNNEL_AND, 1, int, value != 0)
NON_UNIFORM(logical_or, RUNNEL_OR, 0, int, value != 0)
NON_UNIFORM(logical_xor, RUNNEL_XOR, 0, int, value != 0)
