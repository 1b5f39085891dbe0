// The image functions of the language, for each type of image and of colour.
#include "images/image.h"

#define IMAGE AS(Image, image)
#define FORMAT __runnel_image_format(IMAGE)
#define SAMPLER ((uint)AS(ulong, sampler))

#define XYZ_ at, 0, 0
#define XYZ_2 at.x, at.y, 0
#define XYZ_4 at.x, at.y, at.z

// By the suffix of the function's name. Depth images have the suffix f, with a scalar colour.
#define COLOUR_OF_f(levels) __runnel_normalise_levels(format, levels)
#define COLOUR_OF_h(levels) CAST(half, 4, COLOUR_OF_f(levels))
#define COLOUR_OF_depth(levels) COLOUR_OF_f(levels).x
#define TEXEL_OF_f __runnel_texel_of_reals(format, colour)
#define TEXEL_OF_h __runnel_texel_of_reals(format, CAST(float, 4, colour))
#define TEXEL_OF_depth __runnel_texel_of_reals(format, (float4)colour)
#define TEXEL_OF_i __runnel_texel_of_integers(format, colour)
#define TEXEL_OF_ui __runnel_texel_of_integers(format, as_int4(colour))

#define DECODED_f(texel) COLOUR_OF_f(__runnel_texel_levels(format, texel))
#define DECODED_h(texel) COLOUR_OF_h(__runnel_texel_levels(format, texel))
#define DECODED_depth(texel) COLOUR_OF_depth(__runnel_texel_levels(format, texel))
#define DECODED_i(texel) __runnel_texel_integers(format, texel)
#define DECODED_ui(texel) as_uint4(DECODED_i(texel))

// Integers are never filtered.
#define SAMPLED_f(...) COLOUR_OF_f(__runnel_sample_levels(__VA_ARGS__))
#define SAMPLED_h(...) COLOUR_OF_h(__runnel_sample_levels(__VA_ARGS__))
#define SAMPLED_depth(...) COLOUR_OF_depth(__runnel_sample_levels(__VA_ARGS__))
#define SAMPLED_i(...) DECODED_i(__runnel_nearest_texel(__VA_ARGS__))
#define SAMPLED_ui(...) DECODED_ui(__runnel_nearest_texel(__VA_ARGS__))

// N is the width of the coordinate vector.
#define SAMPLED_READS(SUFFIX, KIND, COLOUR, TYPE, SHAPE, N)                                                            \
  BUILTIN COLOUR read_image##SUFFIX(read_only TYPE image, sampler_t sampler, int##N at) {                              \
    Format format = FORMAT;                                                                                            \
    return DECODED_##KIND(__runnel_texel_at(IMAGE, format, SHAPE, SAMPLER, XYZ_##N));                                  \
  }                                                                                                                    \
  BUILTIN COLOUR read_image##SUFFIX(read_only TYPE image, sampler_t sampler, float##N at) {                            \
    Format format = FORMAT;                                                                                            \
    return SAMPLED_##KIND(IMAGE, format, SHAPE, SAMPLER, XYZ_##N);                                                     \
  }

#define READ(ACCESS, SUFFIX, KIND, COLOUR, TYPE, SHAPE, N)                                                             \
  BUILTIN COLOUR read_image##SUFFIX(ACCESS TYPE image, int##N at) {                                                    \
    Format format = FORMAT;                                                                                            \
    return DECODED_##KIND(__runnel_texel_at(IMAGE, format, SHAPE, CLK_ADDRESS_NONE, XYZ_##N));                         \
  }

#define WRITE(ACCESS, SUFFIX, KIND, COLOUR, TYPE, SHAPE, N)                                                            \
  BUILTIN void write_image##SUFFIX(ACCESS TYPE image, int##N at, COLOUR colour) {                                      \
    Format format = FORMAT;                                                                                            \
    __runnel_write_texel(IMAGE, format, SHAPE, XYZ_##N, TEXEL_OF_##KIND);                                              \
  }

#define PLAIN_ACCESSES(...)                                                                                            \
  READ(read_only, __VA_ARGS__)                                                                                         \
  READ(read_write, __VA_ARGS__) WRITE(write_only, __VA_ARGS__) WRITE(read_write, __VA_ARGS__)
#define ALL_ACCESSES(...) PLAIN_ACCESSES(__VA_ARGS__) SAMPLED_READS(__VA_ARGS__)
#define FOR_COLOURS(M, ...)                                                                                            \
  M(f, f, float4, __VA_ARGS__) M(h, h, half4, __VA_ARGS__) M(i, i, int4, __VA_ARGS__) M(ui, ui, uint4, __VA_ARGS__)

FOR_COLOURS(PLAIN_ACCESSES, image1d_buffer_t, 1, )
FOR_COLOURS(ALL_ACCESSES, image1d_t, 1, )
FOR_COLOURS(ALL_ACCESSES, image1d_array_t, 1 | LAYERED, 2)
FOR_COLOURS(ALL_ACCESSES, image2d_t, 2, 2)
FOR_COLOURS(ALL_ACCESSES, image2d_array_t, 2 | LAYERED, 4)
FOR_COLOURS(ALL_ACCESSES, image3d_t, 3, 4)
ALL_ACCESSES(f, depth, float, image2d_depth_t, 2, 2)
ALL_ACCESSES(f, depth, float, image2d_array_depth_t, 2 | LAYERED, 4)

#define QUERY(RESULT, NAME, TYPE, VALUE)                                                                               \
  BUILTIN RESULT get_image_##NAME(read_only TYPE image) { return VALUE; }                                              \
  BUILTIN RESULT get_image_##NAME(write_only TYPE image) { return VALUE; }                                             \
  BUILTIN RESULT get_image_##NAME(read_write TYPE image) { return VALUE; }

#define SIZE(axis) size_along(IMAGE, axis)
#define QUERIES_1D(TYPE)                                                                                               \
  QUERY(int, width, TYPE, SIZE(0))                                                                                     \
  QUERY(int, channel_order, TYPE, channel_order(FORMAT)) QUERY(int, channel_data_type, TYPE, channel_type(FORMAT))
#define QUERIES_2D(TYPE)                                                                                               \
  QUERIES_1D(TYPE) QUERY(int, height, TYPE, SIZE(1)) QUERY(int2, dim, TYPE, ((int2)(SIZE(0), SIZE(1))))

QUERIES_1D(image1d_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_1D(image1d_array_t)
QUERIES_1D(image3d_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_depth_t)
QUERIES_2D(image2d_array_t)
QUERIES_2D(image2d_array_depth_t)
QUERY(size_t, array_size, image1d_array_t, SIZE(1))
QUERY(size_t, array_size, image2d_array_t, SIZE(2))
QUERY(size_t, array_size, image2d_array_depth_t, SIZE(2))
QUERY(int, height, image3d_t, SIZE(1))
QUERY(int, depth, image3d_t, SIZE(2))
QUERY(int4, dim, image3d_t, ((int4)(SIZE(0), SIZE(1), SIZE(2), 0)))
