// A dense layer with 4-bit weights, scaled in blocks of 32, and a SiLU activation; one output to a work-group.
//! size 16 1<<12 1<<18
//! global 32*N
//! group 32
//! out float N zero
//! in uchar 2048*N random 0 256
//! in float 128*N random 0.001 0.02
//! in float 4096 random -1 1
//! value int 4096
//! tolerance 1e-3
#define BLOCK 32
#define THREADS 32

kernel void run(global float *y, global const uchar *weights, global const float *scales, global const float *x,
                int ncols) {
  local float sums[THREADS];
  const int row = get_group_id(0);
  const int tid = get_local_id(0);
  const int nblocks = ncols / BLOCK;

  float acc = 0;
  for (int b = tid; b < nblocks; b += THREADS) {
    const size_t block = (size_t)row * nblocks + b;
    global const uchar *q = weights + block * (BLOCK / 2);
    global const float *xb = x + b * BLOCK;
    float s = 0;
    for (int j = 0; j < BLOCK / 8; ++j) {
      const int4 packed = convert_int4(vload4(j, q));
      s += dot(convert_float4((packed & 15) - 8), vload4(j, xb));
      s += dot(convert_float4((packed >> 4) - 8), vload4(j, xb + BLOCK / 2));
    }
    acc = mad(s, scales[block], acc);
  }

  sums[tid] = acc;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = THREADS / 2; s > 0; s /= 2) {
    if (tid < s) sums[tid] += sums[tid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) y[row] = sums[0] / (1.0f + exp(-sums[0]));
}
