// Dew point, wet-bulb and equivalent potential temperature for each cell of a weather model. After a Fortran routine.
//! size 256 200000 8000000
//! global N
//! out double N zero
//! out double N zero
//! out double N zero
//! in double N random 260 315
//! in double N random 0.1 1
//! in double N random 700 1030
//! value int N
//! tolerance 1e-8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define T0    273.15
#define EPS   0.622
#define CP    1005.7
#define MAXIT 20

double esat(double tc) { return 6.112 * exp(17.67 * tc / (tc + 243.5)); }

__kernel void run(__global double *tdew, __global double *twet, __global double *thetae,
                  __global const double *temp, __global const double *rh, __global const double *pres, int ncell)
{
    int i, it;
    double tc, p, e, q, x, td, tw, gam, es, f, dfdt, dt, tlcl;

    i = get_global_id(0);
    if (i >= ncell) return;

    tc = temp[i] - T0;
    p  = pres[i];
    e  = rh[i] * esat(tc);
    q  = EPS * e / (p - e);
    x  = log(e / 6.112);
    td = 243.5 * x / (17.67 - x);

    // Solve the psychrometer equation from a first guess a third of the way to the dew point.
    gam = CP * p / (EPS * (2.501e6 - 2370.0 * tc));
    tw  = tc - (tc - td) / 3.0;
    for (it = 1; it <= MAXIT; it++) {
        es   = esat(tw);
        f    = es - e - gam * (tc - tw);
        dfdt = es * 17.67 * 243.5 / pow(tw + 243.5, 2.0) + gam;
        dt   = f / dfdt;
        tw   = tw - dt;
        if (fabs(dt) < 1.0e-7) break;
    }

    tlcl      = 56.0 + 1.0 / (1.0 / (td + T0 - 56.0) + log(temp[i] / (td + T0)) / 800.0);
    tdew[i]   = td + T0;
    twet[i]   = tw + T0;
    thetae[i] = temp[i] * pow(1000.0 / p, 0.2854) * exp(2.501e6 * q / (CP * tlcl));
}
