// Implicit diffusion along each row of a grid: one tridiagonal system to a work-item, by the Thomas algorithm.
//! size 64 1<<14 1<<18
//! global N
//! group 64
//! out float 200*N zero
//! in float 200*N random 0 100
//! in float 200*N random 0.1 2
//! value int 200
//! value int N
//! tolerance 1e-4
#define MAX_COLS 256

__kernel void run(__global float *solution, __global const float *heat, __global const float *conductance, int cols,
                  int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;

  __global const float *d = heat + row * cols;
  __global const float *k = conductance + row * cols;
  __global float *x = solution + row * cols;
  float upper[MAX_COLS];

  float pivot = 1.0f + k[0];
  upper[0] = -k[0] / pivot;
  x[0] = d[0] / pivot;
  for (int i = 1; i < cols; i++) {
    float a = -k[i - 1];
    float c = (i < cols - 1) ? -k[i] : 0.0f;
    pivot = 1.0f - a - c - a * upper[i - 1];
    upper[i] = c / pivot;
    x[i] = (d[i] - a * x[i - 1]) / pivot;
  }
  for (int i = cols - 2; i >= 0; i--) x[i] -= upper[i] * x[i + 1];
}
