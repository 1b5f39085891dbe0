// A filter of run-time radius, with a bounds test in the inner loop.
//! size 64 1024
//! global N N
//! group 16 8
//! out float N*N zero
//! in float N*N random 0 1
//! in float 49 random 0 1
//! value int N
//! value int 3
//! tolerance 1e-5
kernel void run(global float *out, global const float *in, constant float *weight, int n, int radius)
{
    int x = get_global_id(0), y = get_global_id(1), k = 0;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++, k++)
            if (x + dx >= 0 && x + dx < n && y + dy >= 0 && y + dy < n)
                sum += weight[k] * in[(y + dy) * n + x + dx];
    out[y * n + x] = sum;
}
