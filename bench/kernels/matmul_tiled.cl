//! size 64 480
//! global N N
//! group 16 16
//! out float N*N zero
//! in float N*N random 0 1
//! in float N*N random 0 1
//! value int N
//! tolerance 1e-4
kernel void run(global float *c, global const float *a, global const float *b, int n)
{
    local float left[16][16], right[16][16];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int base = 0; base < n; base += 16) {
        left[y][x] = a[row * n + base + x];
        right[y][x] = b[(base + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += left[y][k] * right[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
