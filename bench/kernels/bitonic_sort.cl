//! size 1<<12 1<<18
//! global N
//! group 128
//! out uint N zero
//! in uint N random 0 4e9
kernel void run(global uint *out, global const uint *in)
{
    local uint keys[128];
    uint l = get_local_id(0);
    keys[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= 128; size <<= 1)
        for (uint gap = size >> 1; gap > 0; gap >>= 1) {
            uint partner = l ^ gap;
            if (partner > l) {
                uint a = keys[l], b = keys[partner];
                if ((a > b) == ((l & size) == 0)) {
                    keys[l] = b;
                    keys[partner] = a;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[get_global_id(0)] = keys[l];
}
