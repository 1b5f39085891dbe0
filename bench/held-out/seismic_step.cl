// One time step of the acoustic wave equation in three dimensions, eighth order in space, with damping near the sides.
//! size 16 112 384
//! global N N N
//! group 16 4 2
//! out float N*N*N zero
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in float N*N*N random 1500 4500
//! value int N
//! value float 0.00008
//! tolerance 1e-4
#define HALO 4
#define SPONGE 12
#define IDX(x, y, z) (((z) * n + (y)) * n + (x))
__constant float coef[HALO + 1] = {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560};

__kernel void run(__global float *restrict next, __global const float *restrict cur,
                  __global const float *restrict prev, __global const float *restrict velocity, const int n,
                  const float dt_over_dx)
{
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  const int margin = min(min(min(x, n - 1 - x), min(y, n - 1 - y)), min(z, n - 1 - z));
  if (margin < HALO) return;

  const int c = IDX(x, y, z);
  float lap = 3.0f * coef[0] * cur[c];
#pragma unroll
  for (int r = 1; r <= HALO; r++)
    lap += coef[r] * (cur[IDX(x - r, y, z)] + cur[IDX(x + r, y, z)] + cur[IDX(x, y - r, z)] +
                      cur[IDX(x, y + r, z)] + cur[IDX(x, y, z - r)] + cur[IDX(x, y, z + r)]);

  const float courant = velocity[c] * dt_over_dx;
  float p = 2.0f * cur[c] - prev[c] + courant * courant * lap;
  if (margin < SPONGE) {
    const float depth = 0.03f * (SPONGE - margin);
    p *= 1.0f - depth * depth;
  }
  next[c] = p;
}
