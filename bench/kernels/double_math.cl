//! size 1<<12 1<<18
//! global N
//! out double N zero
//! in double N random 0.1 20
//! tolerance 1e-12
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(global double *out, global const double *in)
{
    size_t i = get_global_id(0);
    double x = in[i];
    out[i] = exp(-0.1 * x) * sin(x) + log(x) + pow(x, 0.37) + atan2(x, 3.0);
}
