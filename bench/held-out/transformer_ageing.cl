// Oil and hot-spot temperatures of power transformers over a week of quarter-hour loads, and the insulation life used.
//! size 8 1792 1792*40
//! global N
//! out float 672*N zero
//! out float N zero
//! in float 672*N random 0.3 1.4
//! in float 672 random 10 30
//! in float N random 45 55
//! in float N random 120 210
//! value int 672
//! value float 15
//! tolerance 1e-4
__kernel void run(__global float* hot_spot, __global float* life_used, __global const float* load,
                  __global const float* ambient, __global const float* rated_rise, __global const float* tau_oil,
                  int n_steps, float dt)
{
    int unit = get_global_id(0);
    const float loss_ratio = 6.0f;
    const float tau_winding = 7.0f;

    float k_oil = 1.0f - exp(-dt / tau_oil[unit]);
    float k_winding = 1.0f - exp(-dt / tau_winding);
    float oil = ambient[0] + 0.5f * rated_rise[unit];
    float gradient = 0.0f;
    float minutes = 0.0f;

    for (int t = 0; t < n_steps; t++)
    {
        float K = load[unit * n_steps + t];
        float losses = (1.0f + loss_ratio * K * K) / (1.0f + loss_ratio);
        oil += k_oil * (ambient[t] + rated_rise[unit] * pow(losses, 0.8f) - oil);
        gradient += k_winding * (23.0f * pow(K, 1.3f) - gradient);

        float theta = oil + gradient;
        hot_spot[unit * n_steps + t] = theta;
        minutes += dt * exp2((theta - 98.0f) / 6.0f);  // Ageing doubles every six degrees.
    }
    life_used[unit] = minutes / 60.0f;
}
