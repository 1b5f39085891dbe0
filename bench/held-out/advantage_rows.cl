// Generalised advantage estimates for reinforcement learning: a backward recurrence along each rollout's row.
//! size 64 1<<13 1<<15
//! global N
//! group 64
//! launches 2
//! out float N*200 zero
//! out float N*200 zero
//! in float N*200 random -1 1
//! in float N*201 random -5 5
//! in uchar N*200 random 0 1.03
//! value int N
//! value int 200
//! value float 0.99
//! value float 0.95
//! tolerance 1e-4
kernel void run(global float* advantages, global float* returns, global const float* rewards,
                global const float* values, global const uchar* dones, int n_envs, int horizon,
                float gamma, float lambda) {
  int env = get_global_id(0);
  if (env < n_envs) {
    float gae = 0.0f;
    for (int t = horizon - 1; t >= 0; --t) {
      int idx = env * horizon + t;
      float alive = dones[idx] ? 0.0f : 1.0f;
      float v = values[env * (horizon + 1) + t];
      float v_next = values[env * (horizon + 1) + t + 1];
      float delta = rewards[idx] + gamma * v_next * alive - v;
      gae = delta + gamma * lambda * alive * gae;
      advantages[idx] = gae;
      returns[idx] = gae + v;
    }
  }
}
