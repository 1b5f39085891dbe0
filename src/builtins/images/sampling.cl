// Addressing modes and filters.
//
// The language leaves accesses outside an image undefined where no addressing mode covers them. Programs tested on
// GPUs make them all the same, so such a read takes the nearest edge and such a write does nothing.
#include "images/image.h"

static uint addressing(uint sampler) { return sampler & 0xe; }
static bool has_coordinate(uint shape, int axis) { return axis < AXES(shape) + (shape >= LAYERED); }

static bool is_inside(Image image, int axis, int i) { return (uint)i < (uint)size_along(image, axis); }

static int clamped(Image image, uint shape, int axis, int i) {
  if (!has_coordinate(shape, axis)) return 0;
  return __builtin_elementwise_min(__builtin_elementwise_max(i, 0), size_along(image, axis) - 1);
}

static bool are_inside(Image image, int axes, int x, int y, int z) {
  return is_inside(image, 0, x) && (axes < 2 || is_inside(image, 1, y)) && (axes < 3 || is_inside(image, 2, z));
}

// The border colour is a texel of zeros, since a format without alpha reads as opaque whatever its bits.
Texel __runnel_texel_at(Image image, Format format, uint shape, uint sampler, int x, int y, int z) {
  Texel texel = __runnel_load_texel(image, format, clamped(image, shape, 0, x), clamped(image, shape, 1, y),
                                    clamped(image, shape, 2, z));
  bool is_border = addressing(sampler) == CLK_ADDRESS_CLAMP && !are_inside(image, AXES(shape), x, y, z);
  return is_border ? (Texel)0 : texel;
}

// A layer beyond the array's ends is clamped, as in a read.
void __runnel_write_texel(Image image, Format format, uint shape, int x, int y, int z, Texel texel) {
  if (shape == (1 | LAYERED)) y = clamped(image, shape, 1, y);
  if (shape == (2 | LAYERED)) z = clamped(image, shape, 2, z);
  if (are_inside(image, AXES(shape), x, y, z)) __runnel_store_texel(image, format, x, y, z, texel);
}

static float in_texels(uint sampler, float s, int size) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return s;
  if (addressing(sampler) == CLK_ADDRESS_REPEAT) s -= __builtin_floorf(s);
  if (addressing(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) s = __builtin_fabsf(s - 2 * __builtin_rintf(0.5f * s));
  return s * size;
}

// Stops one texel beyond each edge, so that every coordinate, NaN too, converts to an int.
static float bounded(float u, int size) {
  u = u > -1.0f ? u : -1.0f;
  return u < size ? u : size;
}

static int wrapped(uint sampler, int i, int size) {
  if (addressing(sampler) != CLK_ADDRESS_REPEAT) return i;
  return i < 0 ? size - 1 : i < size ? i : 0;
}

int __runnel_nearest_index(Image image, uint shape, uint sampler, int axis, float s) {
  if (!has_coordinate(shape, axis)) return 0;
  int size = size_along(image, axis);
  if (axis == AXES(shape)) return __builtin_rintf(bounded(s, size));
  return wrapped(sampler, __builtin_floorf(bounded(in_texels(sampler, s, size), size)), size);
}

Texel __runnel_nearest_texel(Image image, Format format, uint shape, uint sampler, float x, float y, float z) {
  return __runnel_texel_at(image, format, shape, sampler, __runnel_nearest_index(image, shape, sampler, 0, x),
                           __runnel_nearest_index(image, shape, sampler, 1, y),
                           __runnel_nearest_index(image, shape, sampler, 2, z));
}

// The two texels that a linear filter mixes along an axis, and the weight of the second.
typedef struct {
  int first, second;
  float weight;
} Taps;

static Taps taps_along(Image image, uint sampler, int axis, float s) {
  int size = size_along(image, axis);
  float u = bounded(in_texels(sampler, s, size) - 0.5f, size);
  float whole = __builtin_floorf(u);
  return (Taps){wrapped(sampler, whole, size), wrapped(sampler, (int)whole + 1, size), u - whole};
}

static float4 add_weighted(float4 sum, float4 levels, float weight) {
#pragma OPENCL FP_CONTRACT ON
  return levels * weight + sum;
}

static float4 levels_at(Image image, Format format, uint shape, uint sampler, int x, int y, int z) {
  return __runnel_texel_levels(format, __runnel_texel_at(image, format, shape, sampler, x, y, z));
}

// Adds one row's share, `weight`, of a linear filter to `sum`.
float4 __runnel_filter_row(Image image, Format format, uint shape, uint sampler, float x, int y, int z, float weight,
                           float4 sum) {
  Taps taps = taps_along(image, sampler, 0, x);
  sum = add_weighted(sum, levels_at(image, format, shape, sampler, taps.first, y, z), weight * (1 - taps.weight));
  return add_weighted(sum, levels_at(image, format, shape, sampler, taps.second, y, z), weight * taps.weight);
}

float4 __runnel_filter_plane(Image image, Format format, uint shape, uint sampler, float x, float y, int z,
                             float weight, float4 sum) {
  Taps taps = taps_along(image, sampler, 1, y);
  sum = __runnel_filter_row(image, format, shape, sampler, x, taps.first, z, weight * (1 - taps.weight), sum);
  return __runnel_filter_row(image, format, shape, sampler, x, taps.second, z, weight * taps.weight, sum);
}

float4 __runnel_sample_levels(Image image, Format format, uint shape, uint sampler, float x, float y, float z) {
  if (!(sampler & CLK_FILTER_LINEAR))
    return __runnel_texel_levels(format, __runnel_nearest_texel(image, format, shape, sampler, x, y, z));

  // Adding to -0 changes nothing, so the optimiser drops the first addition.
  float4 sum = -0.0f;
  if (AXES(shape) == 1) {
    int layer = __runnel_nearest_index(image, shape, sampler, 1, y);
    return __runnel_filter_row(image, format, shape, sampler, x, layer, 0, 1, sum);
  }
  if (AXES(shape) == 2) {
    int layer = __runnel_nearest_index(image, shape, sampler, 2, z);
    return __runnel_filter_plane(image, format, shape, sampler, x, y, layer, 1, sum);
  }
  Taps taps = taps_along(image, sampler, 2, z);
  sum = __runnel_filter_plane(image, format, shape, sampler, x, y, taps.first, 1 - taps.weight, sum);
  return __runnel_filter_plane(image, format, shape, sampler, x, y, taps.second, taps.weight, sum);
}
