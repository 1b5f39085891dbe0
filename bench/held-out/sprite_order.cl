// Orders the sprites of each screen tile from back to front, with a bitonic network in local memory.
//! size 4 1024 32768
//! global N*64
//! group 64
//! out uint N*128 zero
//! in uint N*128 random 0 65536
//! in int N random 40 129
//! in float 65536 random 0.1 500
#define SLOTS 128

void order(local float *depth, local uint *id, int a, int b) {
  const float da = depth[a], db = depth[b];
  const uint ia = id[a], ib = id[b];
  if (da < db || (da == db && ia > ib)) {
    depth[a] = db; depth[b] = da;
    id[a] = ib; id[b] = ia;
  }
}

kernel void run(global uint *sorted, global const uint *lists, global const int *counts, global const float *z) {
  local float depth[SLOTS];
  local uint id[SLOTS];
  const int tile = get_group_id(0), t = get_local_id(0), count = counts[tile];

  for (int i = t; i < SLOTS; i += get_local_size(0)) {
    id[i] = i < count ? lists[tile * SLOTS + i] : UINT_MAX;
    depth[i] = i < count ? z[id[i]] : -1.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int span = 1; span < SLOTS; span <<= 1) {
    const int offset = t & (span - 1), first = 2 * (t - offset);
    order(depth, id, first + offset, first + 2 * span - 1 - offset);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = span >> 1; gap > 0; gap >>= 1) {
      const int a = 2 * t - (t & (gap - 1));
      order(depth, id, a, a + gap);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  for (int i = t; i < count; i += get_local_size(0)) sorted[tile * SLOTS + i] = id[i];
}
