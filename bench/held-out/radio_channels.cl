// A round of parallel graph colouring for radio masts. A mast with no channel takes the lowest one that no neighbour
// uses, unless a waiting neighbour outranks it. Eight threads share a mast's list, as in the CUDA version.
//! size 64 1<<16 40<<16
//! global 8*N
//! group 128
//! out int N zero
//! in uint N+1 ramp 32 32
//! in uint 32*N+32 random 0 N
//! in int N random -12 48
#define LANES 8
#define BLOCK 128

uint priority(uint v)
{
  v = (v ^ (v >> 15)) * 0x9e3779b1u;
  return v ^ (v >> 13);
}

__kernel void run(__global int *channel_out, __global const uint *row_start, __global const uint *neighbours,
                  __global const int *channel_in)
{
  __local ulong taken[BLOCK];
  __local int outranked[BLOCK];

  uint tid  = get_local_id(0);
  uint lane = tid & (LANES - 1);
  uint mast = get_global_id(0) / LANES;
  int  mine = channel_in[mast];  // Negative while waiting.

  ulong used = 0;
  int   lost = 0;
  if (mine < 0) {
    uint end = row_start[mast + 1];
    for (uint e = row_start[mast] + lane; e < end; e += LANES) {
      uint other  = neighbours[e];
      int  theirs = channel_in[other];
      if (theirs >= 0)
        used |= 1UL << theirs;
      else if (priority(other) > priority(mast))
        lost = 1;
    }
  }
  taken[tid]     = used;
  outranked[tid] = lost;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint step = LANES / 2; step > 0; step >>= 1) {
    if (lane < step) {
      taken[tid]     |= taken[tid + step];
      outranked[tid] |= outranked[tid + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (lane == 0) {
    if (mine < 0 && !outranked[tid]) mine = (int)popcount(taken[tid] & ~(taken[tid] + 1));
    channel_out[mast] = mine;
  }
}
