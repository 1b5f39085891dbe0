//! size 64 480
//! global N N
//! out float N*N zero
//! in float N*N random 0 1
//! in float N*N random 0 1
//! value uint N
//! tolerance 1e-4
kernel void run(global float *c, global const float *a, global const float *b, uint n)
{
    uint col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (uint k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}
