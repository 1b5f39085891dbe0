// Triple exponential smoothing of each product's daily sales, with a weekly season.
//! size 8 2560 81920
//! global N
//! out float N*364 zero
//! out float N zero
//! in float N*364 random 40 120
//! in float N*3 random 0.02 0.25
//! value int 364
//! tolerance 1e-4
#define PERIOD 7

__kernel void run(__global float *fitted, __global float *rmse, __global const float *sales,
                  __global const float *params, int days)
{
    size_t product = get_global_id(0);
    __global const float *y = sales + product * days;
    __global float *fit = fitted + product * days;
    float alpha = params[3 * product], beta = params[3 * product + 1], gamma = params[3 * product + 2];

    float level = 0.0f, trend = 0.0f, season[PERIOD];
    for (int d = 0; d < PERIOD; d++)
        level += y[d] / PERIOD;
    for (int d = 0; d < PERIOD; d++)
        season[d] = y[d] / level;

    float sse = 0.0f;
    for (int d = 0; d < days; d++) {
        float s = season[d % PERIOD];
        float base = level + 0.9f * trend;
        float guess = base * s;
        float next = alpha * y[d] / s + (1.0f - alpha) * base;
        trend = beta * (next - level) + (1.0f - beta) * 0.9f * trend;
        level = next;
        season[d % PERIOD] = gamma * y[d] / level + (1.0f - gamma) * s;
        fit[d] = guess;
        sse += (y[d] - guess) * (y[d] - guess);
    }
    rmse[product] = sqrt(sse / days);
}
