// Macros that write out the overloads of a built-in. This file is OpenCL C.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILTIN __attribute__((overloadable))
// Inlined when the library is built.
#define HELPER static __attribute__((overloadable, unused))
// Never inlined, and so run for one work-item at a time.
#define RARE static __attribute__((overloadable, unused, noinline))
#define UNLIKELY(condition) __builtin_expect((condition), 0)

#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b

// Each FOR_ macro calls M(item, ...) once per item. A scalar's width is empty.
#define FOR_VECTOR_WIDTHS(M, ...)                                                                                      \
  M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define FOR_WIDTHS(M, ...) M(, __VA_ARGS__) FOR_VECTOR_WIDTHS(M, __VA_ARGS__)
#define FOR_SIGNED_TYPES(M, ...) M(char, __VA_ARGS__) M(short, __VA_ARGS__) M(int, __VA_ARGS__) M(long, __VA_ARGS__)
#define FOR_UNSIGNED_TYPES(M, ...)                                                                                     \
  M(uchar, __VA_ARGS__) M(ushort, __VA_ARGS__) M(uint, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define FOR_INTEGER_TYPES(M, ...) FOR_SIGNED_TYPES(M, __VA_ARGS__) FOR_UNSIGNED_TYPES(M, __VA_ARGS__)
#define FOR_REAL_TYPES(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define FOR_TYPES(M, ...) FOR_INTEGER_TYPES(M, __VA_ARGS__) FOR_REAL_TYPES(M, __VA_ARGS__)
#define FOR_WRITABLE_SPACES(M, ...)                                                                                    \
  M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(private, __VA_ARGS__) M(generic, __VA_ARGS__)
#define FOR_SPACES(M, ...) M(constant, __VA_ARGS__) FOR_WRITABLE_SPACES(M, __VA_ARGS__)

// FOR_WIDTHS_OF(FOR_REAL_TYPES, M, ...) calls M(width, type, ...).
#define FOR_WIDTHS_OF(TYPES, ...) TYPES(WIDTHS_OF_TYPE, __VA_ARGS__, )
#define WIDTHS_OF_TYPE(T, M, ...) FOR_WIDTHS(M, T, __VA_ARGS__)
#define FOR_VECTORS_OF(TYPES, ...) TYPES(VECTORS_OF_TYPE, __VA_ARGS__, )
#define VECTORS_OF_TYPE(T, M, ...) FOR_VECTOR_WIDTHS(M, T, __VA_ARGS__)

// The integer types of T's size, with N components.
#define SIGNED(T, N) PASTE(SIGNED_##T, N)
#define UNSIGNED(T, N) PASTE(u, SIGNED(T, N))
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long
#define BITS(T) ((int)sizeof(T) * 8)

#define AS(T, x) __builtin_astype((x), T)
// A C cast of each of x's N components to the scalar type T.
#define CAST(T, N, x) CAST_##N(PASTE(T, N), x)
#define CAST_(V, x) ((V)(x))
#define CAST_2(V, x) __builtin_convertvector((x), V)
#define CAST_3 CAST_2
#define CAST_4 CAST_2
#define CAST_8 CAST_2
#define CAST_16 CAST_2

// M(0, ...), M(1, ...) and so on, N times, with commas between.
#define EACH(N, ...) EACH_##N(__VA_ARGS__)
#define EACH_2(M, ...) M(0, __VA_ARGS__), M(1, __VA_ARGS__)
#define EACH_3(M, ...) EACH_2(M, __VA_ARGS__), M(2, __VA_ARGS__)
#define EACH_4(M, ...) EACH_3(M, __VA_ARGS__), M(3, __VA_ARGS__)
#define EACH_8(M, ...)                                                                                                 \
  EACH_4(M, __VA_ARGS__), M(4, __VA_ARGS__), M(5, __VA_ARGS__), M(6, __VA_ARGS__), M(7, __VA_ARGS__)
#define EACH_16(M, ...)                                                                                                \
  EACH_8(M, __VA_ARGS__), M(8, __VA_ARGS__), M(9, __VA_ARGS__), M(10, __VA_ARGS__), M(11, __VA_ARGS__),                \
      M(12, __VA_ARGS__), M(13, __VA_ARGS__), M(14, __VA_ARGS__), M(15, __VA_ARGS__)

// The vector overloads of `R name(X, ...)`, which apply the scalar one to each component.
#define BY_COMPONENT_1(R, name, X) FOR_VECTOR_WIDTHS(VECTOR_OVERLOAD_1, R, name, X)
#define BY_COMPONENT_2(R, name, X, Y) FOR_VECTOR_WIDTHS(VECTOR_OVERLOAD_2, R, name, X, Y)
#define BY_COMPONENT_3(R, name, X, Y, Z) FOR_VECTOR_WIDTHS(VECTOR_OVERLOAD_3, R, name, X, Y, Z)
#define VECTOR_OVERLOAD_1(N, R, name, X)                                                                               \
  BUILTIN R##N name(X##N x) { return (R##N)(EACH(N, COMPONENT_1, name)); }
#define VECTOR_OVERLOAD_2(N, R, name, X, Y)                                                                            \
  BUILTIN R##N name(X##N x, Y##N y) { return (R##N)(EACH(N, COMPONENT_2, name)); }
#define VECTOR_OVERLOAD_3(N, R, name, X, Y, Z)                                                                         \
  BUILTIN R##N name(X##N x, Y##N y, Z##N z) { return (R##N)(EACH(N, COMPONENT_3, name)); }
#define COMPONENT_1(i, name) name(x[i])
#define COMPONENT_2(i, name) name(x[i], y[i])
#define COMPONENT_3(i, name) name(x[i], y[i], z[i])

// A comparison's result as all ones or zero in each component of type T.
#define MASK(T, N, truth) (PASTE(T, N))(CAST(T, N, truth) * (T)(sizeof(#N) == 1 ? -1 : 1))

#define MAX_OF(T) ((T)(IS_SIGNED(T) ? ~0ul >> (65 - BITS(T)) : ~0ul))
#define MIN_OF(T) ((T)~MAX_OF(T))
#define IS_SIGNED(T) ((T)(-1) < (T)0)

// Single operations of the IR, for scalars and vectors alike.
#define MAGNITUDE __builtin_elementwise_abs
#define WITH_SIGN __builtin_elementwise_copysign
#define LEAST __builtin_elementwise_min
#define GREATEST __builtin_elementwise_max
#define NEAREST __builtin_elementwise_rint
#define FLOOR __builtin_elementwise_floor
#define CEILING __builtin_elementwise_ceil
#define TRUNCATED __builtin_elementwise_trunc
#define SQUARE_ROOT __builtin_elementwise_sqrt
