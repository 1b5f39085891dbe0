// One stream-and-collide step of a D2Q9 lattice Boltzmann fluid on a periodic grid with obstacles.
//! size 64 1024 3584
//! global N N
//! group 64 1
//! out float 9*N*N zero
//! in float 9*N*N random 0.08 0.14
//! in uchar N*N random 0 1.03
//! value int N
//! value int N
//! value float 1.7
//! tolerance 1e-4
#define Q 9
#define AT(q, x, y) ((q)*nx * ny + (y)*nx + (x))

__constant int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float weight[Q] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

__kernel void run(__global float *dst, __global const float *src, __global const uchar *solid, int nx, int ny,
                  float omega) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);

  float f[Q];
  for (int q = 0; q < Q; q++) f[q] = src[AT(q, (x - cx[q] + nx) % nx, (y - cy[q] + ny) % ny)];

  if (solid[y * nx + x]) {
    for (int q = 0; q < Q; q++) dst[AT(q, x, y)] = f[opposite[q]];
    return;
  }

  float rho = 0.0f, ux = 0.0f, uy = 0.0f;
  for (int q = 0; q < Q; q++) {
    rho += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= rho;
  uy /= rho;

  const float usq = 1.5f * (ux * ux + uy * uy);
  for (int q = 0; q < Q; q++) {
    float cu = 3.0f * (cx[q] * ux + cy[q] * uy);
    float feq = weight[q] * rho * (1.0f + cu + 0.5f * cu * cu - usq);
    dst[AT(q, x, y)] = f[q] + omega * (feq - f[q]);
  }
}
