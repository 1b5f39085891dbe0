//! size 1<<14 1<<20
//! global N
//! group 256
//! out uint N zero
//! in uint N random 0 1000
kernel void run(global uint *out, global const uint *in)
{
    local uint sums[256];
    int l = get_local_id(0);
    sums[l] = in[get_global_id(0)];
    for (int reach = 1; reach < 256; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint behind = l >= reach ? sums[l - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += behind;
    }
    out[get_global_id(0)] = sums[l];
}
