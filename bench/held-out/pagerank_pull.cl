// One PageRank iteration over incoming links, with each work-group's total change for the convergence test.
//! size 1<<9 1<<16 1<<21
//! global N
//! group 256
//! out float N zero
//! out float N//256 zero
//! in uint N+1 ramp 14 14
//! in uint N*14+14 random 0 N
//! in uint N random 1 30
//! in float N random 0 2
//! value float 0.85
//! value uint N
//! tolerance 1e-4
__kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void run(__global float *rank_out, __global float *group_error, __global const uint *in_offsets,
         __global const uint *in_edges, __global const uint *out_degree, __global const float *rank,
         const float damping, const uint n)
{
    __local float error[256];
    const uint v = get_global_id(0), tid = get_local_id(0);

    error[tid] = 0.0f;
    if (v < n) {
        float incoming = 0.0f;
        const uint end = in_offsets[v + 1];
        for (uint e = in_offsets[v]; e < end; ++e) {
            const uint u = in_edges[e];
            incoming += rank[u] / out_degree[u];
        }
        const float updated = (1.0f - damping) + damping * incoming;
        rank_out[v] = updated;
        error[tid] = fabs(updated - rank[v]);
    }

    for (uint stride = 128; stride != 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < stride) error[tid] += error[tid + stride];
    }
    if (tid == 0) group_error[get_group_id(0)] = error[0];
}
