// Memory bandwidth, with a bounds test.
//! size 1<<16 1<<20 1<<27
//! global N
//! out float N zero
//! in float N random 0 1
//! in float N random 0 1
//! value float 2.5
//! value uint N
//! tolerance 1e-6
kernel void run(global float *out, global const float *x, global const float *y, float a, uint n)
{
    uint i = get_global_id(0);
    if (i < n)
        out[i] = a * x[i] + y[i];
}
