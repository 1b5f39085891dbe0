// Particle-in-cell step: spreads each particle's charge over the four nearest nodes of a periodic grid.
//! size 1<<10 1<<16 1<<22
//! global N
//! group 64
//! out float 256*256 zero
//! in float N*2 random 0 1
//! in float N random 0.5 1.5
//! value int 256
//! value uint N
//! tolerance 1e-4
void atomic_add_float(volatile __global float *address, float value)
{
  volatile __global uint *bits = (volatile __global uint *)address;
  uint expected, seen = 0;
  do {
    expected = seen;
    seen = atomic_cmpxchg(bits, expected, as_uint(as_float(expected) + value));
  } while (seen != expected);
}

__kernel void run(__global float *rho, __global const float2 *position, __global const float *charge,
                  const int ng, const uint np)
{
  size_t ip = get_global_id(0);
  if (ip >= np) return;

  float2 s = position[ip] * (float)ng;
  float2 cell = floor(s);
  float2 w = s - cell;
  int i0 = (int)cell.x % ng, j0 = (int)cell.y % ng;
  int i1 = (i0 + 1) % ng, j1 = (j0 + 1) % ng;
  float q = charge[ip];

  atomic_add_float(&rho[j0 * ng + i0], q * (1.0f - w.x) * (1.0f - w.y));
  atomic_add_float(&rho[j0 * ng + i1], q * w.x * (1.0f - w.y));
  atomic_add_float(&rho[j1 * ng + i0], q * (1.0f - w.x) * w.y);
  atomic_add_float(&rho[j1 * ng + i1], q * w.x * w.y);
}
