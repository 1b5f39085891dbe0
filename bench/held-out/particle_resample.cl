// Systematic resampling for many small particle filters: a work-group sums up its weights, then draws evenly spaced survivors.
//! size 1 1<<11 1<<16
//! global N*128
//! group 128
//! out float N*128*4 zero
//! in float N*128*4 random -50 50
//! in uint N*128 random 1 1000
//! in uint N random 0 65536
//! local 2*128*4
kernel void run(global float4 *survivors, global const float4 *particles, global const uint *likelihood,
                global const uint *jitter, local uint *scratch)
{
    const uint lane = get_local_id(0), count = get_local_size(0);
    const size_t base = get_group_id(0) * count;
    local uint *from = scratch, *into = scratch + count;

    from[lane] = likelihood[base + lane] * likelihood[base + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < count; reach <<= 1) {
        into[lane] = from[lane] + (lane >= reach ? from[lane - reach] : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        local uint *spare = from;
        from = into;
        into = spare;
    }

    const uint spacing = from[count - 1] / count;
    const uint pointer = lane * spacing + mul_hi(spacing, jitter[get_group_id(0)] << 16);
    uint parent = 0;
    for (uint hop = count / 2; hop; hop >>= 1)
        if (from[parent + hop - 1] <= pointer)
            parent += hop;

    survivors[base + lane] = particles[base + parent];
}
