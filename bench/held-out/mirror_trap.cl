// Pushes ions through the field of a magnetic mirror until they leave or the time is up.
//! size 64 1<<14 1<<19
//! global N
//! group 64
//! out float N*4 zero
//! out float N*4 zero
//! in float N*4 random -0.5 0.5
//! in float N*4 random -1 1
//! value float 0.04
//! value int 64
//! tolerance 2e-3
float3 field_at(float3 p) {
  const float b0 = 4.0f, curve = 0.6f;
  return b0 * (float3)(-curve * p.x * p.z, -curve * p.y * p.z, 1.0f + curve * p.z * p.z);
}

kernel void run(global float4 *new_pos, global float4 *new_vel, global const float4 *pos, global const float4 *vel,
                float dt, int steps) {
  const size_t ion = get_global_id(0);
  float3 p = pos[ion].xyz, v = vel[ion].xyz;
  const float charge = 1.0f + pos[ion].w;

  int step = 0;
  for (; step < steps && fabs(p.z) < 1.5f; step++) {
    const float3 t = 0.5f * dt * charge * field_at(p);
    const float3 s = 2.0f * t / (1.0f + dot(t, t));
    v += cross(v + cross(v, t), s);
    p += dt * v;
  }
  new_pos[ion] = (float4)(p, step * dt);
  new_vel[ion] = (float4)(v, 0.5f * dot(v, v));
}
