// One implicit step of heat flow down each soil column, by forward elimination and back substitution.
//! size 16 1<<14 1<<20
//! global N
//! out float N*48 zero
//! in float N*48 random 270 295
//! in float N*48 random 0.4 2.2
//! in float N random 260 310
//! value float 0.35
//! tolerance 1e-4
#define LAYERS 48

__kernel void run(__global float *t_new, __global const float *t_old, __global const float *conductivity,
                  __global const float *t_air, const float r)
{
  const size_t col = get_global_id(0);
  __global const float *t = t_old + col * LAYERS;
  __global const float *k = conductivity + col * LAYERS;
  __global float *x = t_new + col * LAYERS;
  float upper[LAYERS];

  float above = r * k[0];
  float prev_upper = 0.0f, prev_x = t_air[col];
  for (int j = 0; j < LAYERS; ++j) {
    // No heat leaves through the bottom.
    float below = j == LAYERS - 1 ? 0.0f : r * 2.0f * k[j] * k[j + 1] / (k[j] + k[j + 1]);
    float pivot = 1.0f + above + below - above * prev_upper;
    upper[j] = prev_upper = below / pivot;
    x[j] = prev_x = (t[j] + above * prev_x) / pivot;
    above = below;
  }
  for (int j = LAYERS - 2; j >= 0; --j)
    x[j] += upper[j] * x[j + 1];
}
