// Finds the count, mean and variance of the valid log readings on each plate, by merging partial moments.
//! size 4 1536 49152
//! global N*128
//! group 128
//! out float N*4 zero
//! in float N*1024 random -50 2000
//! value int 1024
//! local 2048
//! tolerance 1e-4
// Count, mean, sum of squared deviations and peak.
float4 merge(float4 a, float4 b) {
  const float n = a.x + b.x;
  if (n == 0.0f) return a;
  const float delta = b.y - a.y, share = b.x / n;
  return (float4)(n, a.y + delta * share, a.z + b.z + delta * delta * a.x * share, fmax(a.w, b.w));
}

kernel void run(global float4 *summary, global const float *readings, int wells, local float4 *part) {
  const int plate = get_group_id(0), t = get_local_id(0), size = get_local_size(0);
  float4 m = 0.0f;
  for (int w = t; w < wells; w += size) {
    const float r = readings[plate * wells + w];
    if (r > 0.0f) m = merge(m, (float4)(1.0f, log2(1.0f + r), 0.0f, r));
  }
  part[t] = m;
  for (int s = size / 2; s > 0; s /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < s) part[t] = merge(part[t], part[t + s]);
  }
  if (t == 0) {
    m = part[0];
    m.z /= fmax(m.x - 1.0f, 1.0f);
    summary[plate] = m;
  }
}
