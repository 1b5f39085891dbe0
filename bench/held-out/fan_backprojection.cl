// Reconstructs a CT slice: sums the filtered fan-beam projections that pass through each pixel.
//! size 32 160 2048
//! global N N
//! group 16 16
//! out float N*N zero
//! in float 96*512 random 0 1
//! value int 96
//! value int 512
//! value float 3
//! value float 600
//! tolerance 1e-4
#define MAX_VIEWS 256

__kernel void run(__global float *slice, __global const float *sinogram, const int n_views, const int n_bins,
                  const float source_distance, const float bins_per_unit)
{
    __local float2 direction[MAX_VIEWS];
    const float d_beta = 2.0f * M_PI_F / n_views;
    const int tid = get_local_id(1) * get_local_size(0) + get_local_id(0);
    if (tid < n_views) {
        float c, s = sincos(tid * d_beta, &c);
        direction[tid] = (float2)(c, s);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const size_t ix = get_global_id(0), iy = get_global_id(1), side = get_global_size(0);
    const float2 p = ((float2)(ix, iy) + 0.5f) * (2.0f / side) - 1.0f;

    float sum = 0.0f;
    for (int view = 0; view < n_views; view++) {
        const float2 d = direction[view];
        const float inv_depth = 1.0f / (source_distance - dot(p, d));
        const float u = (p.y * d.x - p.x * d.y) * inv_depth * bins_per_unit + 0.5f * (n_bins - 1);
        const float clamped = clamp(u, 0.0f, n_bins - 1.001f);
        const int bin = (int)clamped;
        __global const float *row = sinogram + view * n_bins;
        const float weight = source_distance * inv_depth;
        sum += weight * weight * mix(row[bin], row[bin + 1], clamped - bin);
    }
    slice[iy * side + ix] = 0.5f * d_beta * sum;
}
