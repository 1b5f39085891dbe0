// Measures the flux, centre and second moments of 32 by 32 cut-outs of the sky, one work-group to a galaxy.
//! size 2 1<<11 1<<17
//! global N*64
//! group 64
//! out float N*6 zero
//! in float N*1024 random 90 400
//! in float N random 100 140
//! tolerance 1e-3
#define SIDE 32
#define THREADS 64

float4 group_sum(float4 v, __local float4 *scratch)
{
    const int t = get_local_id(0);
    scratch[t] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = THREADS / 2; s > 0; s >>= 1) {
        if (t < s)
            scratch[t] += scratch[t + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    v = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return v;
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
void run(__global float *shapes, __global const float *stamps, __global const float *sky)
{
    __local float4 scratch[THREADS];
    const int g = get_group_id(0), t = get_local_id(0);
    __global const float *stamp = stamps + g * SIDE * SIDE;

    float4 first = 0.0f;
    for (int i = t; i < SIDE * SIDE; i += THREADS) {
        float f = fmax(stamp[i] - sky[g], 0.0f);
        first += f * (float4)(1.0f, i % SIDE, i / SIDE, 0.0f);
    }
    first = group_sum(first, scratch);
    const float2 centre = first.yz / first.x;

    float4 second = 0.0f;
    for (int i = t; i < SIDE * SIDE; i += THREADS) {
        float2 d = (float2)(i % SIDE, i / SIDE) - centre;
        float f = fmax(stamp[i] - sky[g], 0.0f) * fmax(1.0f - dot(d, d) / 196.0f, 0.0f);
        second += f * (float4)(1.0f, d.x * d.x, d.y * d.y, d.x * d.y);
    }
    second = group_sum(second, scratch);

    if (t == 0) {
        vstore3((float3)(first.x, centre), 2 * g, shapes);
        vstore3(second.yzw / second.x, 2 * g + 1, shapes);
    }
}
