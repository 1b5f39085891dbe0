// The velocity that the vortex particles of a rotor's wake induce on each other (Biot-Savart, with a smoothed core).
//! size 300 2500 34000
//! global (N+95)//96*96
//! group 96
//! out float 4*N zero
//! in float 4*N random -5 5
//! in float 4*N random -0.1 0.1
//! local 96*16
//! local 96*16
//! value float 0.04
//! value int N
//! tolerance 1e-4
__kernel void run(__global float4 *velocity, __global const float4 *position, __global const float4 *strength,
                  __local float4 *tilePos, __local float4 *tileStr, float core2, int numParticles)
{
    const int gid = get_global_id(0);
    const int lid = get_local_id(0);
    const int tileSize = get_local_size(0);
    const float3 here = position[min(gid, numParticles - 1)].xyz;
    float3 u = (float3)(0.0f);

    for (int start = 0; start < numParticles; start += tileSize) {
        const int inTile = min(tileSize, numParticles - start);
        if (lid < inTile) {
            tilePos[lid] = position[start + lid];
            tileStr[lid] = strength[start + lid];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int j = 0; j < inTile; j++) {
            float3 r = here - tilePos[j].xyz;
            float r2 = dot(r, r);
            float inv = rsqrt(r2 + core2);
            float inv2 = inv * inv;
            u += cross(tileStr[j].xyz, r) * ((r2 + 2.5f * core2) * inv2 * inv2 * inv);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (gid < numParticles)
        velocity[gid] = (float4)(u * (0.25f * M_1_PI_F), 0.0f);
}
