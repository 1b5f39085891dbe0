// The electric half-step of a finite-difference time-domain solver, in a metal cavity filled with lossy materials.
//! size 30 130 450
//! global N N N
//! out float N*N*N zero
//! out float N*N*N zero
//! out float N*N*N zero
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in float N*N*N random -1 1
//! in uchar N*N*N random 0 6
//! in float 6 random 0.9 1
//! in float 6 random 0.1 0.5
//! value int N
//! value int N
//! tolerance 1e-5
#define IDX(i, j, k) (((size_t)(k) * ny + (j)) * nx + (i))

kernel void run(global float *ExNew, global float *EyNew, global float *EzNew, global const float *Ex,
                global const float *Ey, global const float *Ez, global const float *Hx, global const float *Hy,
                global const float *Hz, global const uchar *material, constant float *Ca, constant float *Cb,
                int nx, int ny) {
  const int i = get_global_id(0), j = get_global_id(1), k = get_global_id(2);
  const size_t c = IDX(i, j, k);
  const float ca = Ca[material[c]], cb = Cb[material[c]];

  // Tangential fields vanish on the walls.
  float ex = 0.0f, ey = 0.0f, ez = 0.0f;
  if (j > 0 && k > 0) ex = ca * Ex[c] + cb * ((Hz[c] - Hz[IDX(i, j - 1, k)]) - (Hy[c] - Hy[IDX(i, j, k - 1)]));
  if (i > 0 && k > 0) ey = ca * Ey[c] + cb * ((Hx[c] - Hx[IDX(i, j, k - 1)]) - (Hz[c] - Hz[IDX(i - 1, j, k)]));
  if (i > 0 && j > 0) ez = ca * Ez[c] + cb * ((Hy[c] - Hy[IDX(i - 1, j, k)]) - (Hx[c] - Hx[IDX(i, j - 1, k)]));
  ExNew[c] = ex;
  EyNew[c] = ey;
  EzNew[c] = ez;
}
