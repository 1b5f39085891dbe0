// Implicit diffusion along each row of a field, solved with the Thomas algorithm.
//! size 64 1<<13 1<<18
//! global N
//! out float N*96 zero
//! in float N*96 random 250 320
//! in float N*97 random 0.1 2
//! value int 96
//! value float 0.4
//! tolerance 1e-5
#define MAX_CELLS 128
typedef float real;

__kernel void run(__global real *restrict t_new, __global const real *restrict t_old,
                  __global const real *restrict kappa, const int n, const real dt_dx2)
{
    const size_t row = get_global_id(0);
    __global const real *d = t_old + row * n;
    __global const real *k = kappa + row * (n + 1);
    __global real *x = t_new + row * n;
    real cp[MAX_CELLS];

    /* forward elimination, with no flux through either end */
    real c = -dt_dx2 * k[1];
    cp[0] = c / (1 - c);
    x[0] = d[0] / (1 - c);
    for (int i = 1; i < n; i++) {
        const real a = c;
        c = (i == n - 1) ? 0 : -dt_dx2 * k[i + 1];
        const real pivot = 1 / (1 - a - c - a * cp[i - 1]);
        cp[i] = c * pivot;
        x[i] = (d[i] - a * x[i - 1]) * pivot;
    }

    /* back substitution */
    for (int i = n - 2; i >= 0; i--)
        x[i] -= cp[i] * x[i + 1];
}
