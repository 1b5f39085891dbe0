// Softened Lennard-Jones forces and energies from neighbour lists, in a periodic box.
//! size 256 1<<14 1<<19
//! global N
//! group 128
//! launches 2
//! out float N*4 zero
//! in float N*4 random 0 6
//! in int N*64 random 0 N
//! in int N random 40 65
//! value float 6
//! value float 9
//! value int N
//! tolerance 1e-3
typedef float real;
typedef float4 real4;

#define SOFTENING 0.8f

__kernel void run(__global real4* restrict force, __global const real4* restrict position,
                  __global const int* restrict neighbours, __global const int* restrict numNeighbours,
                  const real box, const real cutoffSq, const int numAtoms) {
    const int i = get_global_id(0);
    if (i >= numAtoms)
        return;

    const real4 pi = position[i];
    const real invBox = 1.0f / box;
    real4 f = (real4)(0.0f);

    const int count = numNeighbours[i];
    for (int n = 0; n < count; n++) {
        const int j = neighbours[n * numAtoms + i];
        const real4 pj = position[j];
        float3 d = pi.xyz - pj.xyz;
        d -= box * rint(d * invBox);
        const real r2 = d.x * d.x + d.y * d.y + d.z * d.z;
        if (r2 < cutoffSq && j != i) {
            const real eps = sqrt(pi.w * pj.w);
            const real inv2 = 1.0f / (r2 + SOFTENING);
            const real inv6 = inv2 * inv2 * inv2;
            f.xyz += d * (24.0f * eps * inv6 * (2.0f * inv6 - 1.0f) * inv2);
            f.w += 2.0f * eps * inv6 * (inv6 - 1.0f);
        }
    }
    force[i] = f;
}
