// Gives the latitude, longitude and height of each satellite at 64 times, from its orbital elements.
//! size 2 1<<11 1<<17
//! global 64 N
//! out float N*64 zero
//! out float N*64 zero
//! out float N*64 zero
//! in float N random 18000 42000
//! in float N random 0 0.6
//! in float N*4 random 0 3.14
//! value float 300
//! tolerance 1e-3
#define MU 398600.4f
#define EARTH_RADIUS 6371.0f
#define EARTH_SPIN 7.292115e-5f

// The angles are the inclination, ascending node, argument of perigee and mean anomaly.
__kernel void run(__global float *lat, __global float *lon, __global float *alt, __global const float *semi_major,
                  __global const float *eccentricity, __global const float4 *angles, float step_seconds)
{
    int step = get_global_id(0), sat = get_global_id(1);
    float a = semi_major[sat], e = eccentricity[sat];
    float4 el = angles[sat];
    float t = step * step_seconds;

    float M = fmod(el.w + sqrt(MU / (a * a * a)) * t, 2.0f * M_PI_F);
    float E = M + e * sin(M);
    for (int it = 0; it < 10; it++) {
        float delta = (E - e * sin(E) - M) / (1.0f - e * cos(E));
        E -= delta;
        if (fabs(delta) < 1e-5f) break;
    }

    float nu = 2.0f * atan2(sqrt(1.0f + e) * sin(0.5f * E), sqrt(1.0f - e) * cos(0.5f * E));
    float cos_u, sin_u = sincos(el.z + nu, &cos_u);
    float east = atan2(cos(el.x) * sin_u, cos_u) + el.y - EARTH_SPIN * t;

    int o = sat * get_global_size(0) + step;
    lat[o] = degrees(asin(clamp(sin(el.x) * sin_u, -1.0f, 1.0f)));
    lon[o] = degrees(east - 2.0f * M_PI_F * rint(east / (2.0f * M_PI_F)));
    alt[o] = a * (1.0f - e * cos(E)) - EARTH_RADIUS;
}
