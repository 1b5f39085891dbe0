// Positions of bodies on elliptic orbits, solving Kepler's equation by Newton's method in double precision.
//! size 1<<10 1<<17 1<<23
//! global N
//! out double 3*N zero
//! in double 6*N random 0 1
//! value double 12.5
//! value uint N
//! tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
  double size, eccentricity, inclination, node, periapsis, phase; // Each scaled to [0, 1).
} Elements;

static double eccentric_anomaly(double mean, double e) {
  double E = e < 0.8 ? mean : M_PI;
  for (int i = 0; i < 30; ++i) {
    double step = (E - e * sin(E) - mean) / (1.0 - e * cos(E));
    E -= step;
    if (fabs(step) < 1e-12) break;
  }
  return E;
}

static double2 turn(double2 p, double angle) {
  double c;
  double s = sincos(angle, &c);
  return (double2)(c * p.x - s * p.y, s * p.x + c * p.y);
}

kernel void run(global double *positions, global const Elements *bodies, double years, uint count) {
  size_t id = get_global_id(0);
  if (id >= count) return;

  Elements body = bodies[id];
  double a = 0.4 + 30.0 * body.size, e = 0.95 * body.eccentricity;
  double mean = fmod(2.0 * M_PI * (body.phase + years / sqrt(a * a * a)), 2.0 * M_PI);
  double E = eccentric_anomaly(mean, e);

  double3 p = (double3)(a * (cos(E) - e), a * sqrt(1.0 - e * e) * sin(E), 0.0);
  p.xy = turn(p.xy, 2.0 * M_PI * body.periapsis);
  p.yz = turn(p.yz, M_PI * body.inclination);
  p.xy = turn(p.xy, 2.0 * M_PI * body.node);
  vstore3(p, id, positions);
}
