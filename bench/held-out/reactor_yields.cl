// Integrates a heated two-step batch reaction in double precision, one recipe to a group of one.
//! size 4 512 16384
//! global N
//! group 1
//! out double N*4 zero
//! in double N random 320 360
//! in double N random 0.5 2
//! value int 100
//! value double 0.05
//! tolerance 1e-8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The state is three concentrations and a temperature.
void rates(const double *y, double jacket, double *dy)
{
    double first = 2.0e5 * exp(-4500.0 / y[3]) * y[0];
    double second = 6.0e6 * exp(-6000.0 / y[3]) * y[1] * y[1];
    dy[0] = -first;
    dy[1] = first - 2.0 * second;
    dy[2] = second;
    dy[3] = 12.0 * first + 5.0 * second - 0.8 * (y[3] - jacket);
}

__kernel void run(__global double *result, __global const double *jacket, __global const double *feed, int steps,
                  double h)
{
    int recipe = get_global_id(0);
    double y[4] = { feed[recipe], 0.0, 0.0, 300.0 }, k[4][4], trial[4];
    for (int s = 0; s < steps; s++) {
        rates(y, jacket[recipe], k[0]);
        for (int stage = 1; stage < 4; stage++) {
            for (int i = 0; i < 4; i++)
                trial[i] = y[i] + (stage == 3 ? h : 0.5 * h) * k[stage - 1][i];
            rates(trial, jacket[recipe], k[stage]);
        }
        for (int i = 0; i < 4; i++)
            y[i] += h / 6.0 * (k[0][i] + 2.0 * (k[1][i] + k[2][i]) + k[3][i]);
    }
    for (int i = 0; i < 4; i++)
        result[4 * recipe + i] = y[i];
}
