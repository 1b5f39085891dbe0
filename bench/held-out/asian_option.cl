// Monte Carlo prices of arithmetic Asian call options, one option to a work-group.
//! size 2 128 16384
//! global 128*N
//! group 128
//! out float N zero
//! in float N random 90 110
//! in float N random 0.15 0.5
//! value float 100
//! value float 0.03
//! value int 512
//! value int 32
//! local 512
//! tolerance 1e-3
static uint scramble(uint x) {
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  x = (x ^ (x >> 16)) * 0x45d9f3bu;
  return x ^ (x >> 16);
}

static float uniform01(uint *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return ((*state >> 9) + 0.5f) * (1.0f / 8388608.0f);
}

static float2 gaussians(uint *state) {
  float radius = sqrt(-2.0f * log(uniform01(state)));
  float angle = 2.0f * M_PI_F * uniform01(state);
  return radius * (float2)(cos(angle), sin(angle));
}

kernel void run(global float *price, global const float *spot, global const float *volatility, float strike, float rate,
                int paths, int steps, local float *partial) {
  const uint option = get_group_id(0), lid = get_local_id(0), threads = get_local_size(0);
  const float dt = 1.0f / steps, sigma = volatility[option];
  const float drift = (rate - 0.5f * sigma * sigma) * dt, shock = sigma * sqrt(dt);

  uint state = scramble(get_global_id(0)) | 1u;
  float payoff = 0.0f;
  for (int path = lid; path < paths; path += threads) {
    float s = spot[option], total = 0.0f;
    for (int t = 0; t < steps; t += 2) {
      float2 z = gaussians(&state);
      s *= exp(drift + shock * z.x);
      total += s;
      s *= exp(drift + shock * z.y);
      total += s;
    }
    payoff += fmax(total / steps - strike, 0.0f);
  }

  partial[lid] = payoff;
  for (uint stride = threads / 2; stride > 0; stride >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < stride) partial[lid] += partial[lid + stride];
  }
  if (lid == 0) price[option] = exp(-rate) * partial[0] / paths;
}
