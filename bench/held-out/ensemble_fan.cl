// Sorts the 24 members of a weather ensemble at each grid point with a merge-exchange network,
// and writes five quantiles of the temperature and the mean gap between members.
//! size 64 1<<16 1<<22
//! global N
//! group 64
//! out float N*5 zero
//! out float N zero
//! in float N*24 random 265 300
//! value uint N
//! tolerance 1e-5
#define MEMBERS 24
#define PADDED 32

static inline void put_in_order(float *lo, float *hi)
{
  const float smaller = fmin(*lo, *hi);
  *hi = fmax(*lo, *hi);
  *lo = smaller;
}

kernel void run(global float *restrict fan, global float *restrict mean_gap, global const float *restrict kelvin, uint npoints)
{
  const uint point = get_global_id(0);
  if (point >= npoints) return;

  float t[MEMBERS];
  for (int m = 0; m < MEMBERS; ++m) t[m] = kelvin[m * npoints + point];

#pragma unroll
  for (int p = PADDED / 2; p > 0; p >>= 1) {
#pragma unroll
    for (int i = 0; i < MEMBERS - p; ++i)
      if (!(i & p)) put_in_order(t + i, t + i + p);
#pragma unroll
    for (int q = PADDED / 2; q > p; q >>= 1) {
#pragma unroll
      for (int i = 0; i < MEMBERS - (q - p); ++i)
        if (i & p) put_in_order(t + i, t + i + q - p);
    }
  }

  const float share[5] = {0.1f, 0.25f, 0.5f, 0.75f, 0.9f};
  for (int k = 0; k < 5; ++k) {
    const float at = share[k] * (MEMBERS - 1);
    const int below = (int)at;
    fan[k * npoints + point] = mix(t[below], t[below + 1], at - below);
  }

  float weighted = 0.0f;
  for (int m = 1; m < MEMBERS; ++m) weighted += (t[m] - t[m - 1]) * (m * (MEMBERS - m));
  mean_gap[point] = weighted / (MEMBERS * (MEMBERS - 1) / 2);
}
