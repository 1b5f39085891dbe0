// One PageRank iteration in which each vertex gathers rank along its incoming edges.
//! size 1<<10 1<<18 1<<22
//! global N
//! group 256
//! out float N zero
//! in uint N+1 ramp 14 14
//! in uint 14*N+14 random 0 N
//! in float N random 0.5 1.5
//! in uint N random 1 28
//! value float 0.85
//! value uint N
//! tolerance 1e-5
__kernel void run(__global float *new_rank, __global const uint *row_start, __global const uint *sources,
                  __global const float *rank, __global const uint *out_degree, float damping, uint num_vertices) {
  for (uint v = get_global_id(0); v < num_vertices; v += get_global_size(0)) {
    float incoming = 0.0f;
    for (uint e = row_start[v]; e < row_start[v + 1]; e++) {
      uint u = sources[e];
      incoming += rank[u] / out_degree[u];
    }
    new_rank[v] = (1.0f - damping) + damping * incoming;
  }
}
