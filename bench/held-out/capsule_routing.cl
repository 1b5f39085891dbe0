// A capsule layer's routing by agreement: three rounds that share 16 input capsules' votes among 6 output capsules of 8 values.
//! size 4 1<<11 1<<17
//! global N
//! out float N*48 zero
//! in float N*16*4 random -1 1
//! in float 16*6*8*4 random -0.8 0.8
//! value int 3
//! tolerance 1e-4
#define IN_CAPS 16
#define OUT_CAPS 6
#define DIM 8

__kernel void run(__global float* poses_out, __global const float4* poses_in, __constant float4* transform, const int rounds) {
  const int sample = get_global_id(0);
  float agreed[OUT_CAPS][DIM] = {{0.f}};  // The outputs of all earlier rounds, summed.

  for (int r = 0; r < rounds; ++r) {
    float mixed[OUT_CAPS][DIM] = {{0.f}};
    for (int i = 0; i < IN_CAPS; ++i) {
      const float4 u = poses_in[sample * IN_CAPS + i];
      float vote[OUT_CAPS][DIM], coupling[OUT_CAPS], norm = 0.f;
      for (int j = 0; j < OUT_CAPS; ++j) {
        float logit = 0.f;
        for (int k = 0; k < DIM; ++k) {
          vote[j][k] = dot(transform[(i * OUT_CAPS + j) * DIM + k], u);
          logit += vote[j][k] * agreed[j][k];
        }
        coupling[j] = exp(logit);
        norm += coupling[j];
      }
      for (int j = 0; j < OUT_CAPS; ++j)
        for (int k = 0; k < DIM; ++k) mixed[j][k] += coupling[j] / norm * vote[j][k];
    }

    for (int j = 0; j < OUT_CAPS; ++j) {
      float len2 = 0.f;
      for (int k = 0; k < DIM; ++k) len2 += mixed[j][k] * mixed[j][k];
      const float squash = sqrt(len2) / (1.f + len2);
      for (int k = 0; k < DIM; ++k) {
        agreed[j][k] += squash * mixed[j][k];
        if (r == rounds - 1) poses_out[(sample * OUT_CAPS + j) * DIM + k] = squash * mixed[j][k];
      }
    }
  }
}
