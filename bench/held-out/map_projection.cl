// Projects WGS84 latitudes and longitudes onto one transverse Mercator zone by Krueger's series, with grid convergence.
//! size 2000 170000 16000000
//! global (N+255)//256*256
//! out double 2*N zero
//! out double N zero
//! in double N random 36 71
//! in double N random 11 19
//! value double 15
//! value uint N
//! tolerance 1e-11
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define FLATTENING (1.0 / 298.257223563)
#define SEMI_MAJOR 6378137.0
#define K0 0.9996
#define FALSE_EASTING 500000.0

kernel void run(global double2 *grid, global double *convergence, global const double *lat, global const double *lon,
                double central_meridian, uint count) {
  size_t i = get_global_id(0);
  if (i >= count) return;

  const double n = FLATTENING / (2 - FLATTENING), n2 = n * n, n3 = n2 * n;
  const double radius = SEMI_MAJOR / (1 + n) * (1 + n2 / 4 + n2 * n2 / 64);
  const double alpha[3] = {n / 2 - 2 * n2 / 3 + 5 * n3 / 16, 13 * n2 / 48 - 3 * n3 / 5, 61 * n3 / 240};
  const double ecc = 2 * sqrt(n) / (1 + n);

  double sin_phi = sin(radians(lat[i]));
  double cos_lam, sin_lam = sincos(radians(lon[i] - central_meridian), &cos_lam);
  double t = sinh(atanh(sin_phi) - ecc * atanh(ecc * sin_phi));
  double xi = atan2(t, cos_lam), eta = atanh(sin_lam / hypot(1.0, t));

  double x = eta, y = xi, sigma = 1, tau = 0;
  for (int j = 1; j <= 3; j++) {
    double s = sin(2 * j * xi), c = cos(2 * j * xi), sh = sinh(2 * j * eta), ch = cosh(2 * j * eta);
    x += alpha[j - 1] * c * sh;
    y += alpha[j - 1] * s * ch;
    sigma += 2 * j * alpha[j - 1] * c * ch;
    tau += 2 * j * alpha[j - 1] * s * sh;
  }
  grid[i] = (double2)(FALSE_EASTING + K0 * radius * x, K0 * radius * y);
  convergence[i] = degrees(atan(tau / sigma) + atan(t / hypot(1.0, t) * sin_lam / cos_lam));
}
