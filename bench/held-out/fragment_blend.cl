// Order-independent transparency: sorts up to eight fragments of each pixel by depth, and blends them front to back.
//! size 128 768 4608
//! global N N*9//16
//! group 16 8
//! out float 4*N*N*9//16 zero
//! in float 8*N*N*9//16 random 0.1 100
//! in uint 8*N*N*9//16 random 0 4294967296
//! in uchar N*N*9//16 random 2 9
//! tolerance 1e-5
#define LAYERS 8

typedef struct {
  float depth;
  uint rgba;
} Fragment;

inline void order(Fragment *a, Fragment *b) {
  if (b->depth < a->depth) {
    Fragment t = *a;
    *a = *b;
    *b = t;
  }
}
#define CSWAP(i, j) order(&f[i], &f[j])

kernel void run(global float4 *frame, global const float *depths, global const uint *colours,
                global const uchar *counts) {
  const uint width = get_global_size(0), height = get_global_size(1);
  const uint pixel = get_global_id(1) * width + get_global_id(0);
  const uint count = counts[pixel];

  Fragment f[LAYERS];
  for (uint k = 0; k < LAYERS; k++) {
    f[k].depth = k < count ? depths[k * width * height + pixel] : FLT_MAX;
    f[k].rgba = k < count ? colours[k * width * height + pixel] : 0u;
  }

  CSWAP(0, 2); CSWAP(1, 3); CSWAP(4, 6); CSWAP(5, 7);
  CSWAP(0, 4); CSWAP(1, 5); CSWAP(2, 6); CSWAP(3, 7);
  CSWAP(0, 1); CSWAP(2, 3); CSWAP(4, 5); CSWAP(6, 7);
  CSWAP(2, 4); CSWAP(3, 5);
  CSWAP(1, 4); CSWAP(3, 6);
  CSWAP(1, 2); CSWAP(3, 4); CSWAP(5, 6);

  float3 colour = 0.0f;
  float through = 1.0f;
  for (uint k = 0; k < count; k++) {
    float4 c = convert_float4(as_uchar4(f[k].rgba)) * (1.0f / 255.0f);
    colour += c.xyz * (c.w * through);
    through *= 1.0f - c.w;
  }
  frame[pixel] = (float4)(colour, 1.0f - through);
}
