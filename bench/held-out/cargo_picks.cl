// Picks the most valuable of 18 crates that fit a hold's weight and volume, by branch and bound.
//! size 16 512 1<<15
//! global N
//! out int N zero
//! out uint N zero
//! in int N*18 random 20 200
//! in int N*18 random 10 90
//! in int N*18 random 5 100
//! in int N random 350 600
//! value int 18
//! value int 260
#define MAX_CRATES 24

__kernel void run(__global int *best_value, __global uint *best_load, __global const int *weights,
                  __global const int *volumes, __global const int *values, __global const int *max_weight,
                  int crates, int max_volume) {
  int hold = get_global_id(0);
  __global const int *w = weights + hold * crates, *vol = volumes + hold * crates, *val = values + hold * crates;

  int rest[MAX_CRATES + 1];
  rest[crates] = 0;
  for (int i = crates - 1; i >= 0; i--) rest[i] = rest[i + 1] + val[i];

  int weight_left = max_weight[hold], volume_left = max_volume;
  int value = 0, best = 0, next = 0;
  uint load = 0, keep = 0;
  for (;;) {
    for (; next < crates && value + rest[next] > best; next++) {
      if (w[next] > weight_left || vol[next] > volume_left) continue;
      load |= 1u << next;
      weight_left -= w[next];
      volume_left -= vol[next];
      value += val[next];
    }
    if (value > best) {
      best = value;
      keep = load;
    }
    if (!load) break;

    // Take the last crate out and go on without it.
    int last = 31 - clz(load);
    load ^= 1u << last;
    weight_left += w[last];
    volume_left += vol[last];
    value -= val[last];
    next = last + 1;
  }
  best_value[hold] = best;
  best_load[hold] = keep;
}
