// The loop shape that GPU-minded libraries generate: each work-item strides over the whole array.
//! size 1<<16 1<<21
//! global N//256
//! group 256
//! value ulong N
//! in double N random 0 1
//! in double N random 0 1
//! out double N zero
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void run(ulong n, global const double *a, global const double *b, global double *c)
{
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        c[i] = a[i] + b[i];
}
