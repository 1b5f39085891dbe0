// Sorts segments of 512 scores with a bitonic network in local memory, and gives the order that it found.
//! size 1<<10 1<<17 1<<25
//! global N//2
//! group 256
//! out float N zero
//! out uint N zero
//! in float N random 0 1
//! tolerance 1e-7
#define SEGMENT 512

static void order(__local float *keys, __local uint *ids, uint a, uint b, bool ascending) {
  float ka = keys[a], kb = keys[b];
  if ((ka > kb) == ascending) {
    keys[a] = kb;
    keys[b] = ka;
    uint t = ids[a];
    ids[a] = ids[b];
    ids[b] = t;
  }
}

__kernel void run(__global float *sorted, __global uint *permutation, __global const float *scores) {
  __local float keys[SEGMENT];
  __local uint ids[SEGMENT];
  const uint lid = get_local_id(0);
  const uint base = get_group_id(0) * SEGMENT;

  for (uint i = lid; i < SEGMENT; i += SEGMENT / 2) {
    keys[i] = scores[base + i];
    ids[i] = i;
  }

  for (uint size = 2; size <= SEGMENT; size <<= 1) {
    for (uint stride = size / 2; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint low = lid & (stride - 1);
      uint a = (lid - low) * 2 + low;
      order(keys, ids, a, a + stride, (a & size) == 0);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = lid; i < SEGMENT; i += SEGMENT / 2) {
    sorted[base + i] = keys[i];
    permutation[base + i] = ids[i];
  }
}
