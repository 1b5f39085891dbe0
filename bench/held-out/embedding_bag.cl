// Pools sparse features: the weighted mean of the 64-wide embedding rows in each bag, skipping padding.
//! size 32 1<<15 1<<18
//! global 16 N
//! group 16 4
//! out float N*64 zero
//! in float N*4*64 random -1 1
//! in int N+1 ramp 10 10
//! in int N*10+10 random 0 N*4
//! in float N*10+10 random 0.1 1
//! value int 16
//! value int 0
//! tolerance 1e-4
__kernel void run(__global float4* pooled,
                  __global const float4* table,
                  __global const int* bag_offsets,
                  __global const int* indices,
                  __global const float* sample_weights,
                  const int dim4,
                  const int padding_idx) {
  const size_t d = get_global_id(0);
  const size_t bag = get_global_id(1);

  float4 acc = (float4)(0.0f);
  float total = 0.0f;
  for (int j = bag_offsets[bag]; j < bag_offsets[bag + 1]; ++j) {
    const long row = indices[j];
    if (row == padding_idx) continue;
    const float w = sample_weights[j];
    acc = mad((float4)(w), table[row * dim4 + d], acc);
    total += w;
  }
  pooled[bag * dim4 + d] = total > 0.0f ? acc / total : acc;
}
