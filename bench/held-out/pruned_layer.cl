// Multiplies a block-sparse weight matrix by a batch of activations, then adds a bias and rectifies.
//! size 8 1024 32768
//! global 384 N
//! group 32 4
//! out float N*4*384 zero
//! in int N+1 ramp 24 16
//! in int N*24+24 random 0 256
//! in float (N*24+24)*16 random -1 1
//! in float 1024*384 random 0 1
//! in float N*4 random -0.5 0.5
//! value int 384
//! tolerance 1e-4
#define B 4

kernel void run(global float *y, global const int *row_ptr, global const int *block_col, global const float *blocks,
                global const float *x, global const float *bias, int batch) {
  const int sample = get_global_id(0), block_row = get_global_id(1);
  float acc[B];
  for (int r = 0; r < B; r++) acc[r] = bias[block_row * B + r];

  for (int b = row_ptr[block_row]; b < row_ptr[block_row + 1]; b++) {
    global const float *w = blocks + b * B * B;
    for (int c = 0; c < B; c++) {
      const float in = x[(block_col[b] * B + c) * batch + sample];
      for (int r = 0; r < B; r++) acc[r] += w[r * B + c] * in;
    }
  }
  for (int r = 0; r < B; r++) y[(block_row * B + r) * batch + sample] = fmax(acc[r], 0.0f);
}
