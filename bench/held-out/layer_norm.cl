// Adds a residual, normalises each row of 768 features and applies GELU, one row to a work-group.
//! size 4 1<<9 1<<14
//! global N*128
//! group 128
//! launches 4
//! out float N*768 zero
//! in float N*768 random -2 2
//! in float N*768 random -1 1
//! in float 768 random 0.5 1.5
//! in float 768 random -0.2 0.2
//! value int 768
//! value float 1e-5
//! tolerance 1e-4
#define WG_SIZE 128
#define Dtype float
#define FOR_COLUMNS(c) for (int c = get_local_id(0); c < cols; c += WG_SIZE)

Dtype group_sum(Dtype x, __local Dtype* partial) {
  const int lid = get_local_id(0);
  partial[lid] = x;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = WG_SIZE / 2; s > 0; s >>= 1) {
    if (lid < s) partial[lid] += partial[lid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const Dtype total = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}

Dtype gelu(Dtype x) { return 0.5f * x * (1.0f + tanh(0.7978846f * (x + 0.044715f * x * x * x))); }

__kernel void run(__global Dtype* y, __global const Dtype* x, __global const Dtype* skip,
                  __global const Dtype* gamma, __global const Dtype* beta, const int cols, const float eps) {
  __local Dtype partial[WG_SIZE];
  const size_t offset = get_group_id(0) * cols;
  x += offset;
  skip += offset;
  y += offset;

  Dtype sum = 0;
  FOR_COLUMNS(c) sum += x[c] + skip[c];
  const Dtype mean = group_sum(sum, partial) / cols;

  Dtype squares = 0;
  FOR_COLUMNS(c) {
    const Dtype d = x[c] + skip[c] - mean;
    squares += d * d;
  }
  const Dtype inv_std = rsqrt(group_sum(squares, partial) / cols + eps);

  FOR_COLUMNS(c) y[c] = gelu((x[c] + skip[c] - mean) * inv_std * gamma[c] + beta[c]);
}
