//! size 1<<13 1<<19
//! global N
//! out float N zero
//! in float N random 20 60
//! in float N random 20 60
//! in float N random 0.25 5
//! tolerance 1e-4
float normal_cdf(float x) { return 0.5f * (1.0f + erf(x * M_SQRT1_2_F)); }

kernel void run(global float *call, global const float *spot, global const float *strike,
                global const float *years)
{
    size_t i = get_global_id(0);
    const float rate = 0.02f, volatility = 0.3f;
    float spread = volatility * sqrt(years[i]);
    float d = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
    call[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
}
