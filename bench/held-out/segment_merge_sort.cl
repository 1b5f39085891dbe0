// Stable sort of each segment of 256 keys, with their positions, by merging runs in local memory.
//! size 1<<9 1<<16 1<<23
//! global N
//! group 256
//! out uint N zero
//! out uint N zero
//! in uint N random 0 100000
//! local 1024
//! local 1024
static uint count_before(local const uint *run_keys, uint n, uint key, bool take_equal)
{
    uint lo = 0, hi = n;
    while (lo < hi) {
        const uint mid = (lo + hi) >> 1;
        const uint other = run_keys[mid];
        if (other < key || (take_equal && other == key))
            lo = mid + 1;
        else
            hi = mid;
    }
    return lo;
}

kernel void run(global uint *sorted, global uint *permutation, global const uint *input,
                local uint *keys, local uint *origin)
{
    const uint lid = get_local_id(0);
    const size_t gid = get_global_id(0);
    keys[lid] = input[gid];
    origin[lid] = (uint)gid;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint length = 1; length < get_local_size(0); length <<= 1) {
        const uint key = keys[lid], index = origin[lid];
        const uint within = lid & (length - 1);
        const uint sibling = (lid - within) ^ length;
        const uint rank = within + count_before(keys + sibling, length, key, (lid & length) != 0);
        const uint target = (lid & ~(2 * length - 1)) + rank;
        barrier(CLK_LOCAL_MEM_FENCE);
        keys[target] = key;
        origin[target] = index;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sorted[gid] = keys[lid];
    permutation[gid] = origin[lid];
}
