// Prices American puts on a binomial lattice of 127 steps, one option to a work-group.
//! size 2 1<<10 1<<15
//! global N*128
//! group 128
//! out float N zero
//! in float N*4 random 0 1
//! value float 0.04
//! local 512
//! local 512
//! tolerance 1e-3
__kernel void run(__global float* prices, __global const float4* contracts, const float rate,
                  __local float* bufA, __local float* bufB)
{
    const int tid = get_local_id(0);
    const int numSteps = get_local_size(0) - 1;

    const float4 c = contracts[get_group_id(0)];
    const float spot = mix(60.0f, 110.0f, c.x);
    const float strike = mix(90.0f, 130.0f, c.y);
    const float years = mix(0.25f, 3.0f, c.z);
    const float vol = mix(0.15f, 0.5f, c.w);

    const float dt = years / numSteps;
    const float jump = vol * sqrt(dt);
    const float up = exp(jump), down = 1.0f / up;
    const float growth = exp(rate * dt);
    const float pUp = (growth - down) / (up - down);
    const float wUp = pUp / growth, wDown = (1.0f - pUp) / growth;

    __local float* cur = bufA;
    __local float* nxt = bufB;
    float s = spot * exp(jump * (2 * tid - numSteps));
    cur[tid] = fmax(strike - s, 0.0f);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int level = numSteps; level > 0; level--)
    {
        if (tid < level)
        {
            s *= up;
            nxt[tid] = fmax(wUp * cur[tid + 1] + wDown * cur[tid], strike - s);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        __local float* tmp = cur;
        cur = nxt;
        nxt = tmp;
    }

    if (tid == 0)
        prices[get_group_id(0)] = cur[0];
}
