// Local atomics, merged with global ones.
//! size 1<<16 1<<22
//! global N//64
//! group 256
//! out uint 256 zero
//! in uchar N random 0 256
//! value uint N
kernel void run(global uint *total, global const uchar *data, uint n)
{
    local uint bins[256];
    uint l = get_local_id(0);
    bins[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        atomic_inc(&bins[data[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total[l], bins[l]);
}
