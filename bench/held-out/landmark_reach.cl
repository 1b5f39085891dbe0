// One level of 64 breadth-first searches at once: each page pulls the searches that have reached the pages linking to it.
//! size 256 1<<17 1<<23
//! global N
//! group 256
//! out ulong N zero
//! out uint N zero
//! in ulong N random 0 1.8e19
//! in ulong N random 0 1.8e19
//! in uchar N random 0 3
//! in int N+1 ramp 10 10
//! in int N*10+10 random 0 N
//! value uint 4
//! value int N
kernel void run(global ulong *next_frontier, global uint *distance_sum, global const ulong *frontier,
                global const ulong *seen, global const uchar *idle_levels, global const int *in_start,
                global const int *in_links, uint level, int pages) {
  const int page = get_global_id(0);
  if (page >= pages) return;

  const ulong wanted = ~seen[page];
  ulong found = 0;
  for (int i = in_start[page], end = in_start[page + 1]; i < end && found != wanted; i++) {
    const int from = in_links[i];
    if (idle_levels[from] == 0) found |= frontier[from] & wanted;
  }
  next_frontier[page] = found;
  if (found) distance_sum[page] += level * (uint)popcount(found);
}
