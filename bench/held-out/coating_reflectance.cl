// Reflectance of stacks of twelve thin optical layers at 32 wavelengths, from products of complex 2 by 2 matrices in double precision.
//! size 1 1<<10 1<<16
//! global 32 N
//! group 32 1
//! out double N*32 zero
//! in double N*12 random 40 220
//! in double N*12 random 1.35 2.4
//! value int 12
//! value double 1.52
//! value double 0.35
//! tolerance 1e-9
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double2 cplx;

cplx times_i(cplx z) { return (cplx)(-z.y, z.x); }
double normal_part(double index, double sin_in) { return sqrt(index * index - sin_in * sin_in); }

kernel void run(global double *reflectance, global const double *thickness_nm, global const double *base_index,
                int layers, double glass, double incidence)
{
    int colour = get_global_id(0), design = get_global_id(1);
    double lambda = 390.0 + 12.0 * colour;
    double sin_in = sin(incidence);

    // Tangential fields for s-polarised light, carried from the glass out to the air.
    cplx E = (cplx)(1.0, 0.0), H = (cplx)(normal_part(glass, sin_in), 0.0);
    for (int l = layers - 1; l >= 0; l--) {
        double index = base_index[design * layers + l] + 6000.0 / (lambda * lambda);
        double eta = normal_part(index, sin_in);
        double c, s = sincos(2.0 * M_PI * eta * thickness_nm[design * layers + l] / lambda, &c);
        cplx outer = c * E + (s / eta) * times_i(H);
        H = c * H + (s * eta) * times_i(E);
        E = outer;
    }

    cplx back = cos(incidence) * E - H, forth = cos(incidence) * E + H;
    reflectance[design * get_global_size(0) + colour] = dot(back, back) / dot(forth, forth);
}
