// Advances Hodgkin-Huxley neurons by 20 exponential Euler steps, in double precision.
//! size 64 1<<13 1<<19
//! global N
//! out double N*4 zero
//! in double N random -75 -45
//! in double N*3 random 0.05 0.6
//! in double N random 0 15
//! value double 0.025
//! value int 20
//! tolerance 1e-8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define G_NA 120.0
#define G_K 36.0
#define G_LEAK 0.3
#define E_NA 50.0
#define E_K (-77.0)
#define E_LEAK (-54.4)

struct neuron { double v, m, h, n; };

/* x / (1 - exp(-x / k)), without its singularity at 0 */
double linoid(double x, double k)
{
    return fabs(x / k) < 1e-6 ? k + 0.5 * x : x / (1.0 - exp(-x / k));
}

double relax(double gate, double alpha, double beta, double dt)
{
    double steady = alpha / (alpha + beta);
    return steady + (gate - steady) * exp(-dt * (alpha + beta));
}

__kernel void run(__global struct neuron *next, __global const double *voltage, __global const double *gates,
                  __global const double *current, double dt, int nsteps)
{
    size_t i = get_global_id(0), count = get_global_size(0);
    struct neuron s = {voltage[i], gates[i], gates[count + i], gates[2 * count + i]};

    for (int t = 0; t < nsteps; t++) {
        s.m = relax(s.m, 0.1 * linoid(s.v + 40.0, 10.0), 4.0 * exp(-(s.v + 65.0) / 18.0), dt);
        s.h = relax(s.h, 0.07 * exp(-(s.v + 65.0) / 20.0), 1.0 / (1.0 + exp(-(s.v + 35.0) / 10.0)), dt);
        s.n = relax(s.n, 0.01 * linoid(s.v + 55.0, 10.0), 0.125 * exp(-(s.v + 65.0) / 80.0), dt);

        double g_na = G_NA * s.m * s.m * s.m * s.h;
        double g_k = G_K * pown(s.n, 4);
        double g = g_na + g_k + G_LEAK;
        double rest = (g_na * E_NA + g_k * E_K + G_LEAK * E_LEAK + current[i]) / g;
        s.v = rest + (s.v - rest) * exp(-dt * g);
    }
    next[i] = s;
}
