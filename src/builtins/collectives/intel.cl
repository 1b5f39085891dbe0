// cl_intel_subgroups, in all the types that SPV_INTEL_subgroups has.
#include "images/image.h"

#define OF_COMPONENT(i, NAME) NAME(value[i], lane)
#define OF_COMPONENTS(i, NAME) NAME(first[i], second[i], delta)
#define VECTOR_SHUFFLES(N, T)                                                                                          \
  BUILTIN T##N intel_sub_group_shuffle(T##N value, uint lane) {                                                        \
    return (T##N)(EACH(N, OF_COMPONENT, sub_group_shuffle));                                                           \
  }                                                                                                                    \
  BUILTIN T##N intel_sub_group_shuffle_xor(T##N value, uint lane) {                                                    \
    return (T##N)(EACH(N, OF_COMPONENT, sub_group_shuffle_xor));                                                       \
  }                                                                                                                    \
  BUILTIN T##N intel_sub_group_shuffle_down(T##N first, T##N second, uint delta) {                                     \
    return (T##N)(EACH(N, OF_COMPONENTS, intel_sub_group_shuffle_down));                                               \
  }                                                                                                                    \
  BUILTIN T##N intel_sub_group_shuffle_up(T##N first, T##N second, uint delta) {                                       \
    return (T##N)(EACH(N, OF_COMPONENTS, intel_sub_group_shuffle_up));                                                 \
  }

#define SHUFFLES(T, ...)                                                                                               \
  static T from_either_##T(T first, T second, uint lane) {                                                             \
    T a = __runnel_sub_group_shuffle_##T(first, lane), b = __runnel_sub_group_shuffle_##T(second, lane);               \
    return lane < __runnel_sub_group_size() ? a : b;                                                                   \
  }                                                                                                                    \
  BUILTIN T intel_sub_group_shuffle(T value, uint lane) { return sub_group_shuffle(value, lane); }                     \
  BUILTIN T intel_sub_group_shuffle_xor(T value, uint mask) { return sub_group_shuffle_xor(value, mask); }             \
  BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta) {                                              \
    return from_either_##T(current, next, get_sub_group_local_id() + delta);                                           \
  }                                                                                                                    \
  BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta) {                                            \
    return from_either_##T(current, previous, get_sub_group_local_id() - delta);                                       \
  }                                                                                                                    \
  FOR_VECTOR_WIDTHS(VECTOR_SHUFFLES, T)
FOR_TYPES(SHUFFLES, )

#define COUNT(N) (sizeof(#N) == 1 ? 1 : N + 0)
#define UNROLLED(N) _Pragma("unroll") for (int i = 0; i < COUNT(N); ++i)
#define IN_BLOCK block[get_sub_group_local_id() + i * __runnel_sub_group_size()]

#define BUFFER_BLOCKS(SPACE, T, N, SUFFIX)                                                                             \
  BUILTIN T##N intel_sub_group_block_read##SUFFIX##N(const SPACE T *block) {                                           \
    T##N data;                                                                                                         \
    UNROLLED(N)((private T *)&data)[i] = IN_BLOCK;                                                                     \
    return data;                                                                                                       \
  }                                                                                                                    \
  BUILTIN void intel_sub_group_block_write##SUFFIX##N(SPACE T *block, T##N data) {                                     \
    UNROLLED(N) IN_BLOCK = ((private T *)&data)[i];                                                                    \
  }

// In an image, x counts bytes and each component has a row of its own.
static uint texel_shift(Image image) { return __runnel_image_format(image) >> format_log2_size & 7; }
static int row_bytes(Image image) { return size_along(image, 0) << texel_shift(image); }
static global uchar *row_of(Image image, int y) {
  return (global uchar *)__runnel_load_invariant(&image->texels) +
         (y * __runnel_load_invariant(&image->row_pitch) << texel_shift(image));
}

#define OWN_X(T) (at.x + (int)(get_sub_group_local_id() * sizeof(T)))
#define IMAGE_READ(ACCESS, T, N, SUFFIX)                                                                               \
  BUILTIN T##N intel_sub_group_block_read##SUFFIX##N(ACCESS image2d_t source, int2 at) {                               \
    Image image = AS(Image, source);                                                                                   \
    int x = max(min(OWN_X(T), row_bytes(image) - (int)sizeof(T)), 0);                                                  \
    T##N data = 0;                                                                                                     \
    if (row_bytes(image) < (int)sizeof(T)) return data;                                                                \
    UNROLLED(N)((private T *)&data)[i] = *(global T *)(row_of(image, clamp(at.y + i, 0, size_along(image, 1) - 1)) + x); \
    return data;                                                                                                       \
  }
#define IMAGE_WRITE(ACCESS, T, N, SUFFIX)                                                                              \
  BUILTIN void intel_sub_group_block_write##SUFFIX##N(ACCESS image2d_t target, int2 at, T##N data) {                   \
    Image image = AS(Image, target);                                                                                   \
    int x = OWN_X(T);                                                                                                  \
    if (x < 0 || x > row_bytes(image) - (int)sizeof(T)) return;                                                        \
    UNROLLED(N) if ((uint)(at.y + i) < (uint)size_along(image, 1))                                                     \
      *(global T *)(row_of(image, at.y + i) + x) = ((private T *)&data)[i];                                            \
  }

#define BLOCKS(T, N, SUFFIX)                                                                                           \
  BUFFER_BLOCKS(global, T, N, SUFFIX) BUFFER_BLOCKS(local, T, N, SUFFIX)                                               \
  IMAGE_READ(read_only, T, N, SUFFIX) IMAGE_READ(read_write, T, N, SUFFIX)                                             \
  IMAGE_WRITE(write_only, T, N, SUFFIX) IMAGE_WRITE(read_write, T, N, SUFFIX)
#define ALL_BLOCKS(T, SUFFIX) BLOCKS(T, , SUFFIX) BLOCKS(T, 2, SUFFIX) BLOCKS(T, 4, SUFFIX) BLOCKS(T, 8, SUFFIX)
ALL_BLOCKS(uchar, _uc)
ALL_BLOCKS(ushort, _us)
ALL_BLOCKS(uint, )
ALL_BLOCKS(ulong, _ul)
BLOCKS(uchar, 16, _uc)
BLOCKS(ushort, 16, _us)
