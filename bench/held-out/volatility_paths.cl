// Filters each share's daily returns through an asymmetric GARCH model, giving its volatility by day and the fit's cost.
//! size 8 1<<12 1<<18
//! global N
//! out float N*252 zero
//! out float N zero
//! in float N*252 random -0.04 0.04
//! in float N random 0.02 0.08
//! in float N random 0.7 0.85
//! value int 252
//! value float 0.00003
//! tolerance 1e-4
kernel void run(global float* vol, global float* cost, global const float* returns, global const float* alpha,
                global const float* beta, int days, float omega) {
    const int share = get_global_id(0);
    const float a = alpha[share], b = beta[share];

    float mean = 0;
    for (int d = 0; d < days; d++) mean += returns[share * days + d];
    mean /= days;

    float variance = omega / (1 - 1.4f * a - b);
    float nll = 0;
    for (int d = 0; d < days; d++) {
        float shock = returns[share * days + d] - mean;
        vol[share * days + d] = sqrt(252 * variance);
        nll += 0.5f * (log(2 * M_PI_F * variance) + shock * shock / variance);
        variance = omega + (shock < 0 ? 1.8f * a : a) * shock * shock + b * variance;
    }
    cost[share] = nll;
}
