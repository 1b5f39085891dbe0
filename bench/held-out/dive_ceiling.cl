// Follows the nitrogen held in eight body tissues along each dive log, and gives the shallowest safe depth at every sample.
//! size 8 1<<12 1<<17
//! global N
//! out float N*300 zero
//! in float N*300 random -1.6 1.6
//! in float N random 0.21 0.36
//! value int 300
//! value float 0.25
//! tolerance 1e-3
#define TISSUES 8
constant float half_time[TISSUES] = {4.5f, 9.0f, 17.0f, 30.0f, 55.0f, 105.0f, 210.0f, 440.0f};

kernel void run(global float *ceiling, global const float *descent, global const float *oxygen,
                const int n_samples, const float minutes_per_sample)
{
    const int dive = get_global_id(0);
    const float inert = 1.0f - oxygen[dive];

    float load[TISSUES], uptake[TISSUES], margin[TISSUES], slope[TISSUES];
    for (int c = 0; c < TISSUES; c++)
    {
        load[c] = 0.75f;
        uptake[c] = 1.0f - exp2(-minutes_per_sample / half_time[c]);
        margin[c] = 2.0f / cbrt(half_time[c]);
        slope[c] = 1.005f - rsqrt(half_time[c]);
    }

    float metres = 30.0f;
    for (int i = dive * n_samples; i < (dive + 1) * n_samples; i++)
    {
        metres = clamp(metres + descent[i], 0.0f, 60.0f);
        const float breathed = (0.95f + 0.1f * metres) * inert;
        float needed = 1.0f;
        for (int c = 0; c < TISSUES; c++)
        {
            load[c] += (breathed - load[c]) * uptake[c];
            needed = fmax(needed, (load[c] - margin[c]) * slope[c]);
        }
        ceiling[i] = 10.0f * (needed - 1.0f);
    }
}
