// Uncrosses each stock's order book: accumulates supply and demand over 128 price levels, and picks the price that
// trades the most shares, then the one with the least imbalance, then the lowest.
//! size 60 5000 500000
//! global 128*N
//! group 128
//! out uint 3*N zero
//! in uint 128*N random 0 5000
//! in uint 128*N random 0 5000
#define LEVELS 128

kernel void run(global uint *result, global const uint *bids, global const uint *asks) {
  local uint demand[LEVELS], supply[LEVELS];
  local ulong rank[LEVELS];
  const uint level = get_local_id(0);
  const size_t book = get_group_id(0);

  demand[level] = bids[get_global_id(0)];
  supply[level] = asks[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint step = 1; step < LEVELS; step <<= 1) {
    uint higher_bids = level + step < LEVELS ? demand[level + step] : 0;
    uint lower_asks = level >= step ? supply[level - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    demand[level] += higher_bids;
    supply[level] += lower_asks;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  uint volume = min(demand[level], supply[level]);
  uint imbalance = abs_diff(demand[level], supply[level]);
  rank[level] = upsample(volume, ~(imbalance << 8 | level));
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint active = LEVELS / 2; active > 0; active >>= 1) {
    if (level < active) rank[level] = max(rank[level], rank[level + active]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  if (level == 0) {
    uint low = ~(uint)rank[0];
    vstore3((uint3)(low & 0xff, (uint)(rank[0] >> 32), low >> 8), book, result);
  }
}
