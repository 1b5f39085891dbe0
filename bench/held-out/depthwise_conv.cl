// A padded 3x3 depthwise convolution with bias and ReLU6 over 64 channels, stored innermost.
//! size 16 256 1280
//! global 16 N N
//! out float 64*N*N zero
//! in float 64*N*N random -2 2
//! in float 64*9 random -1 1
//! in float 64 random 0 1
//! value int N
//! value int N
//! value int 16
//! value int 3
//! value int 1
//! tolerance 1e-4
#define FLT4 float4
#define ACTIVATE(v) clamp((v), (FLT4)(0.0f), (FLT4)(6.0f))

__kernel void run(__global FLT4 *output, __global const FLT4 *input, __global const FLT4 *filter,
                  __global const FLT4 *bias, int width, int height, int slices, int kernel_size, int padding) {
  int s = get_global_id(0);
  int ox = get_global_id(1);
  int oy = get_global_id(2);
  if (s >= slices || ox >= width || oy >= height) return;

  FLT4 acc = bias[s];
  for (int ky = 0; ky < kernel_size; ++ky) {
    int iy = oy + ky - padding;
    if (iy < 0 || iy >= height) continue;
    for (int kx = 0; kx < kernel_size; ++kx) {
      int ix = ox + kx - padding;
      if (ix < 0 || ix >= width) continue;
      acc += input[(iy * width + ix) * slices + s] * filter[mad24(ky, kernel_size, kx) * slices + s];
    }
  }
  output[(oy * width + ox) * slices + s] = ACTIVATE(acc);
}
