//! size 256 2048
//! global N N
//! group 16 16
//! out float N*N zero
//! in float N*N random 0 1
//! value int N
kernel void run(global float *out, global const float *in, int n)
{
    local float tile[16][17];
    int lx = get_local_id(0), ly = get_local_id(1);
    int bx = get_group_id(0) * 16, by = get_group_id(1) * 16;
    tile[ly][lx] = in[(by + ly) * n + bx + lx];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(bx + ly) * n + by + lx] = tile[lx][ly];
}
