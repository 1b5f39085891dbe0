// Sums the spring, damping and friction forces on each grain of a powder from the grains on its neighbour list.
//! size 128 1<<15 1<<21
//! global N
//! group 128
//! out float N*4 zero
//! out float N*4 zero
//! in float N*4 random 0 1
//! in float N*4 random -0.5 0.5
//! in float N random 0.2 0.35
//! in int N random 6 21
//! in int N*20 random 0 N
//! value float 800
//! value float 2
//! value float 0.4
//! tolerance 1e-3
__kernel void run(__global float4* force, __global float4* torque, __global const float4* position,
                  __global const float4* velocity, __global const float* radius, __global const int* numNeighbours,
                  __global const int* neighbours, float stiffness, float damping, float friction)
{
    const int i = get_global_id(0);
    const int numGrains = get_global_size(0);
    const float3 p = position[i].xyz, v = velocity[i].xyz;
    const float r = radius[i];

    float3 f = (float3)(0.0f, 0.0f, -9.81f * r * r * r);
    float3 spin = 0.0f;
    for (int k = 0; k < numNeighbours[i]; k++)
    {
        const int j = neighbours[k * numGrains + i];
        const float3 d = p - position[j].xyz;
        const float dist = length(d);
        const float overlap = r + radius[j] - dist;
        if (overlap <= 0.0f || dist < 1e-6f)
            continue;

        const float3 normal = d / dist;
        const float3 rel = v - velocity[j].xyz;
        const float closing = dot(rel, normal);
        const float push = fmax(overlap * (stiffness * sqrt(overlap) - damping * closing), 0.0f);

        const float3 slip = rel - closing * normal;
        const float3 drag = -slip * fmin(damping, friction * push / (length(slip) + 1e-6f));
        f += push * normal + drag;
        spin += cross(-r * normal, drag);
    }
    force[i] = (float4)(f, 0.0f);
    torque[i] = (float4)(spin, 0.0f);
}
