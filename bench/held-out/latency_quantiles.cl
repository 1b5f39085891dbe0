// Sorts each service's 256 response times in local memory with an odd-even merge network, and reads off four quantiles.
//! size 2 512 1<<15
//! global N*128
//! group 128
//! out uint N*4 zero
//! in uint N*256 random 200 900000
//! in int N random 180 257
//! local 256*4
__constant int percent[4] = {50, 90, 95, 99};

static void compare_swap(__local uint *a, __local uint *b) {
  uint lo = min(*a, *b), hi = max(*a, *b);
  *a = lo;
  *b = hi;
}

__kernel void run(__global uint *quantiles, __global const uint *micros, __global const int *num_samples,
                  __local uint *keys) {
  const int tid = get_local_id(0), service = get_group_id(0);
  const int capacity = 2 * get_local_size(0);
  const int n = num_samples[service];

  for (int i = tid; i < capacity; i += get_local_size(0))
    keys[i] = i < n ? micros[service * capacity + i] : UINT_MAX;

  for (int run_len = 1; run_len < capacity; run_len *= 2) {
    for (int gap = run_len; gap > 0; gap /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int pos = 2 * tid - (tid & (gap - 1));
      if (gap == run_len)
        compare_swap(&keys[pos], &keys[pos + gap]);
      else if ((tid & (run_len - 1)) >= gap)
        compare_swap(&keys[pos - gap], &keys[pos]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (tid < 4) quantiles[service * 4 + tid] = keys[(n - 1) * percent[tid] / 100];
}
