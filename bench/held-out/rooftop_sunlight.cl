// Sums a day's clear-sky sunlight on each roof.
//! size 64 1<<14 1<<19
//! global N
//! out float N zero
//! in float N random -55 55
//! in float N random 0 50
//! in float N random -180 180
//! value int 140
//! value int 24
//! tolerance 1e-3
__kernel void run(__global float *energy, __global const float *latitude, __global const float *pitch,
                  __global const float *facing, int day, int steps)
{
    int roof = get_global_id(0);
    float lat = radians(latitude[roof]), tilt = radians(pitch[roof]), aspect = radians(facing[roof]);
    float decl = radians(23.45f) * sinpi(2.0f * (284 + day) / 365.0f);

    float sum = 0.0f;
    for (int s = 0; s < steps; s++) {
        float hour = 2.0f * M_PI_F * ((s + 0.5f) / steps - 0.5f);
        float up = sin(lat) * sin(decl) + cos(lat) * cos(decl) * cos(hour);
        if (up <= 0.0f)
            continue;
        float elevation = asin(fmin(up, 1.0f));
        float azimuth = atan2(sin(hour), cos(hour) * sin(lat) - tan(decl) * cos(lat));
        float air_mass = 1.0f / (up + 0.50572f * pow(degrees(elevation) + 6.07995f, -1.6364f));
        float beam = 1353.0f * pow(0.7f, pow(air_mass, 0.678f));
        float incidence = up * cos(tilt) + cos(elevation) * sin(tilt) * cos(azimuth - aspect);
        sum += beam * (fmax(incidence, 0.0f) + 0.05f * (1.0f + cos(tilt)) * up);
    }
    energy[roof] = sum * 24.0f / steps;
}
