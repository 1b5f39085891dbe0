//! size 1<<14 1<<21
//! global N
//! group 256
//! out float N//256 zero
//! in float N random -1 1
//! local 1024
//! tolerance 1e-5
kernel void run(global float *partial, global const float *in, local float *scratch)
{
    uint l = get_local_id(0);
    scratch[l] = fabs(in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = get_local_size(0) / 2; step > 0; step >>= 1) {
        if (l < step)
            scratch[l] += scratch[l + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        partial[get_group_id(0)] = scratch[0];
}
