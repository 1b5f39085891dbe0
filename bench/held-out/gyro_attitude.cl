// Integrates each drone's gyro log into an attitude, and records its tilt.
//! size 8 1536 49152
//! global N
//! out float N*256 zero
//! out float N*4 zero
//! in float N*768 random -4 4
//! value uint 256
//! value float 0.02
//! tolerance 1e-3
float4 quat_mul(float4 a, float4 b) {
  return (float4)(a.w * b.xyz + b.w * a.xyz + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

kernel void run(global float *tilt_cos, global float4 *last, global const float *gyro, uint samples, float dt) {
  const uint drone = get_global_id(0);
  float4 q = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
  float3 bias = 0.0f;
  for (uint k = 0; k < samples; k++) {
    const float3 rate = vload3(drone * samples + k, gyro);
    bias += 0.002f * (rate - bias);
    const float3 h = 0.5f * dt * (rate - bias);
    const float h2 = dot(h, h);
    q = normalize(quat_mul(q, (float4)(h * (1.0f - h2 / 6.0f), 1.0f - 0.5f * h2)));
    tilt_cos[drone * samples + k] = 1.0f - 2.0f * (q.x * q.x + q.y * q.y);
  }
  last[drone] = q;
}
