// Converts between a texel's bits and its colour.
#include "images/image.h"
#include "images/srgb.h"

#define ALPHA 3
#define EACH_CHANNEL(T, FUNCTION, ...)                                                                                 \
  (T##4)(FUNCTION(__VA_ARGS__, 0), FUNCTION(__VA_ARGS__, 1), FUNCTION(__VA_ARGS__, 2), FUNCTION(__VA_ARGS__, 3))

static uint layout(Format format, int c) { return format >> (format_channels + c * channel_bits) & 0xfff; }
static uint shift(Format format, int c) { return layout(format, c) >> channel_shift & 31; }
static uint word(Format format, int c) { return layout(format, c) >> channel_word & 3; }
static uint top_bit(Format format, int c) { return layout(format, c) >> channel_top_bit & 31; }
static bool is_present(Format format, int c) { return top_bit(format, c) != 0; }
static uint unsigned_max(Format format, int c) { return UINT_MAX >> (31 - top_bit(format, c)); }
static int signed_max(Format format, int c) { return unsigned_max(format, c) >> 1; }

static bool is_signed(Format format) {
  uint type = channel_type(format);
  return type == CLK_SNORM_INT8 || type == CLK_SNORM_INT16 || (type >= CLK_SIGNED_INT8 && type <= CLK_SIGNED_INT32);
}

static bool is_floating(Format format) {
  return channel_type(format) == CLK_FLOAT || channel_type(format) == CLK_HALF_FLOAT;
}

static bool is_srgb(Format format) { return channel_order(format) == CLK_sRGBA || channel_order(format) == CLK_sBGRA; }

// The integer that stands for 1 in a normalised channel.
static int full_scale(Format format, int c) { return unsigned_max(format, c) >> is_signed(format); }

// Reading

static int field(Format format, Texel texel, int c) {
  uint w = word(format, c);
  uint bits = w & 2 ? (w & 1 ? texel.w : texel.z) : (w & 1 ? texel.y : texel.x);
  uint unused = 31 - top_bit(format, c);
  uint at_top = bits << (unused - shift(format, c));
  return is_signed(format) ? (int)at_top >> unused : (int)(at_top >> unused);
}

static int integer(Format format, Texel texel, int c) {
  return is_present(format, c) ? field(format, texel, c) : c == ALPHA;
}

int4 __runnel_texel_integers(Format format, Texel texel) { return EACH_CHANNEL(int, integer, format, texel); }

// The most negative integer also stands for -1.
static float signed_level(Format format, int4 fields, int c) {
  return __builtin_elementwise_max(fields[c], -signed_max(format, c));
}

static float srgb_level(int4 fields, int c) { return c == ALPHA ? fields[c] : linear_of_srgb[fields[c]]; }

float4 __runnel_texel_levels(Format format, Texel texel) {
  int4 fields = EACH_CHANNEL(int, field, format, texel);
  if (channel_type(format) == CLK_FLOAT) return as_float4(fields);
  if (channel_type(format) == CLK_HALF_FLOAT) return CAST(float, 4, as_half4(CAST(ushort, 4, fields)));
  if (is_signed(format)) return EACH_CHANNEL(float, signed_level, format, fields);
  if (is_srgb(format)) return EACH_CHANNEL(float, srgb_level, fields);
  return CAST(float, 4, fields);
}

// For every channel width, the product of full scale and its rounded reciprocal is exactly 1.
static float normalised(Format format, float4 levels, int c) {
  if (!is_present(format, c)) return c == ALPHA;
  if (is_floating(format) || (is_srgb(format) && c != ALPHA)) return levels[c];
  return levels[c] * (1.0f / full_scale(format, c));
}

float4 __runnel_normalise_levels(Format format, float4 levels) {
  return EACH_CHANNEL(float, normalised, format, levels);
}

// Writing

// Intensity and luminance are read into several channels, but written from red alone.
static uint placed(Format format, int4 fields, int c) {
  bool is_written = is_present(format, c) && (c == 0 || layout(format, c) != layout(format, 0));
  return is_written ? (fields[c] & unsigned_max(format, c)) << shift(format, c) : 0;
}

static uint part_of_word(Format format, uint4 parts, uint w, int c) { return word(format, c) == w ? parts[c] : 0; }

static uint packed_word(Format format, uint4 parts, uint w) {
  return part_of_word(format, parts, w, 0) | part_of_word(format, parts, w, 1) | part_of_word(format, parts, w, 2) |
         part_of_word(format, parts, w, 3);
}

static Texel packed(Format format, int4 fields) {
  uint4 parts = EACH_CHANNEL(uint, placed, format, fields);
  return EACH_CHANNEL(uint, packed_word, format, parts);
}

static int saturated(Format format, int4 colour, int c) {
  if (!is_signed(format)) return __builtin_elementwise_min((uint)colour[c], unsigned_max(format, c));
  int greatest = signed_max(format, c);
  return __builtin_elementwise_min(__builtin_elementwise_max(colour[c], ~greatest), greatest);
}

Texel __runnel_texel_of_integers(Format format, int4 colour) {
  return packed(format, EACH_CHANNEL(int, saturated, format, colour));
}

// Adding 1.5 * 2^23 rounds to the nearest even integer and leaves it, in two's complement, in the low bits.
static int quantised(Format format, float4 colour, int c) {
  float value = colour[c];
  float least = is_signed(format) ? -1.0f : 0.0f;
  if (is_signed(format) && value != value) value = 0;
  value = value > least ? value : least;
  value = value < 1.0f ? value : 1.0f;
  return as_int(value * full_scale(format, c) + 0x1.8p23f);
}

static float3 srgb_of_linear(float3 value) {
  return value > 0.0031308f ? 1.055f * powr(value, 1 / 2.4f) - 0.055f : 12.92f * value;
}

static int4 fields_of_reals(Format format, float4 colour) {
  if (channel_type(format) == CLK_FLOAT) return as_int4(colour);
  if (channel_type(format) == CLK_HALF_FLOAT) return CAST(int, 4, as_ushort4(CAST(half, 4, colour)));
  if (is_srgb(format)) colour.xyz = srgb_of_linear(colour.xyz);
  return EACH_CHANNEL(int, quantised, format, colour);
}

Texel __runnel_texel_of_reals(Format format, float4 colour) { return packed(format, fields_of_reals(format, colour)); }
