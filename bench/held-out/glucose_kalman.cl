// Filters a day of glucose readings for each patient with a level-and-trend Kalman filter, coasting over dropouts.
//! size 100 17000 340000
//! global (N+63)//64*64
//! out float 288*N zero
//! out float N zero
//! in float 288*N random 70 180
//! in uchar 288*N random 0 32
//! in float N random 100 400
//! value int N
//! value int 288
//! value float 5
//! value float 0.002
//! tolerance 1e-4
__kernel void run(__global float *filtered, __global float *misfit, __global const float *readings,
                  __global const uchar *signal, __global const float *sensorVar, int nPatients, int nSamples,
                  float dt, float q)
{
    int patient = get_global_id(0);
    if (patient >= nPatients)
        return;

    int base = patient * nSamples;
    float level = readings[base], trend = 0.0f;
    float p00 = 400.0f, p01 = 0.0f, p11 = 1.0f;
    float r = sensorVar[patient];
    float chi2 = 0.0f;

    for (int t = 0; t < nSamples; t++) {
        level += dt * trend;
        p00 += dt * (2.0f * p01 + dt * p11) + q * dt * dt * dt / 3.0f;
        p01 += dt * p11 + q * dt * dt / 2.0f;
        p11 += q * dt;

        if (signal[base + t] > 1) {
            float innovation = readings[base + t] - level;
            float invS = 1.0f / (p00 + r);
            float k0 = p00 * invS, k1 = p01 * invS;
            level += k0 * innovation;
            trend += k1 * innovation;
            p11 -= k1 * p01;
            p01 *= 1.0f - k0;
            p00 *= 1.0f - k0;
            chi2 += innovation * innovation * invS;
        }
        filtered[base + t] = level;
    }
    misfit[patient] = chi2 / nSamples;
}
