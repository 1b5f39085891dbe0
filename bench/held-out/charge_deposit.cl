// Scatters particles' charges to the eight nearest points of a periodic mesh, in fixed point so that sums are exact.
//! size 1<<10 1<<18 1<<24
//! global N
//! group 128
//! out uint 64*64*64 zero
//! in float 4*N random 0 1
//! value int 64
//! value int N
#define FRACTION_BITS 6
#define ONE (1 << FRACTION_BITS)

__kernel void run(volatile __global uint *mesh, __global const float4 *particles, const int side,
                  const int numParticles) {
  const int p = get_global_id(0);
  if (p >= numParticles) return;

  const float4 particle = particles[p];
  const int3 position = convert_int3(particle.xyz * (float)(side * ONE));
  const int3 cell = position >> FRACTION_BITS;
  const int3 frac = position & (ONE - 1);
  const int charge = (int)(particle.w * 256.0f);

  for (int k = 0; k < 2; k++) {
    const int z = (cell.z + k) % side, wz = k ? frac.z : ONE - frac.z;
    for (int j = 0; j < 2; j++) {
      const int y = (cell.y + j) % side, wy = j ? frac.y : ONE - frac.y;
      for (int i = 0; i < 2; i++) {
        const int x = (cell.x + i) % side, wx = i ? frac.x : ONE - frac.x;
        atomic_add(&mesh[(z * side + y) * side + x], (uint)(charge * wx * wy * wz) >> 12);
      }
    }
  }
}
