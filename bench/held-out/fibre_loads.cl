// Adds the weight of each cable span to its two poles, with float atomics built from compare-and-swap.
//! size 256 1<<17 1<<22
//! global N
//! out float N//4 zero
//! in int N*2 random 0 N//4
//! in float N random 0.5 3
//! in float N random 0 1
//! in float N//4*4 random 0 100
//! value int N
//! tolerance 1e-4
inline void add_float(volatile __global float *p, float v)
{
    volatile __global uint *bits = (volatile __global uint *)p;
    uint seen = 0, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(bits, expected, as_uint(as_float(expected) + v));
    } while (seen != expected);
}

__kernel void run(__global float *load, __global const int *ends, __global const float *weight,
                  __global const float *ice, __global const float4 *top, const int spans)
{
    int s = get_global_id(0);
    if (s >= spans) return;
    int a = ends[2 * s], b = ends[2 * s + 1];
    if (a == b) return;

    float3 d = top[b].xyz - top[a].xyz;
    float len = length(d);
    float total = len * weight[s] * (1.0f + 0.8f * ice[s]);
    // The higher pole carries more.
    float share = 0.5f + 0.25f * d.z / (len + 1e-3f);
    add_float(&load[a], total * (1.0f - share));
    add_float(&load[b], total * share);
}
