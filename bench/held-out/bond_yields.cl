// Finds each bond's yield to maturity from its price by Newton's method, and its modified duration.
//! size 1<<8 1<<16 1<<21
//! global N
//! group 64
//! out double N zero
//! out double N zero
//! in double N random 80 105
//! in double N random 2 8
//! in double N random 1 30
//! value int 2
//! tolerance 1e-8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FACE 100.0
#define MAX_ITERATIONS 30

double presentValue(double yield, double coupon, double maturity, int frequency, double *slope) {
    const int payments = (int)ceil(maturity * frequency);
    const double growth = 1.0 + yield / frequency, perPeriod = 1.0 / growth;
    double periods = maturity * frequency - (payments - 1);
    double discount = pow(growth, -periods), value = 0.0, weighted = 0.0;
    for (int k = 1; k <= payments; ++k) {
        const double cash = coupon / frequency + (k == payments ? FACE : 0.0);
        value += cash * discount;
        weighted += periods * cash * discount;
        discount *= perPeriod;
        periods += 1.0;
    }
    *slope = -weighted * perPeriod / frequency;
    return value;
}

__kernel void run(__global double *yields, __global double *durations, __global const double *dirtyPrice,
                  __global const double *coupon, __global const double *maturity, const int frequency) {
    const size_t b = get_global_id(0);
    double y = coupon[b] / dirtyPrice[b], slope, error;
    int iteration = 0;
    do {
        error = presentValue(y, coupon[b], maturity[b], frequency, &slope) - dirtyPrice[b];
        y -= error / slope;
    } while (fabs(error) > 1e-9 && ++iteration < MAX_ITERATIONS);
    yields[b] = y;
    durations[b] = -slope / dirtyPrice[b];
}
