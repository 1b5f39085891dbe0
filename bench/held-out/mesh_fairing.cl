// Moves each vertex of a scanned mesh towards its neighbours, weighting the near ones more.
//! size 256 1<<17 1<<22
//! global N
//! out float N*3 zero
//! in float N*3 random 1 3
//! in uint N+1 ramp 6 5
//! in uint N*6+6 random 0 N
//! in uchar N random 0 20
//! value float 0.33
//! tolerance 1e-4
kernel void run(global float *moved, global const float *position, global const uint *ring_start,
                global const uint *ring, global const uchar *freedom, float step) {
  const uint v = get_global_id(0);
  float3 p = vload3(v, position);
  if (freedom[v] != 0) {
    float3 pull = 0.0f;
    float total = 0.0f;
    const uint end = ring_start[v + 1];
    for (uint k = ring_start[v]; k < end; k++) {
      const float3 edge = vload3(ring[k], position) - p;
      const float w = rsqrt(dot(edge, edge) + 1e-4f);
      pull += w * edge;
      total += w;
    }
    if (total > 0.0f) p += step * pull / total;
  }
  vstore3(p, v, moved);
}
