// Number-theoretic transform of polynomials with 256 coefficients modulo 8380417, one to a work-group.
//! size 4 1<<10 1<<16
//! global N*128
//! group 128
//! out int N*256 zero
//! in int N*256 random 0 8380417
//! in int 256 random -4190208 4190208
#define Q 8380417
#define Q_INV 58728449u
#define DEGREE 256

int mul_mod(int a, int b) {
    long product = (long)a * b;
    int m = as_int((uint)product * Q_INV);
    return (int)((product - (long)m * Q) >> 32);
}

int canonical(int a) {
    a %= Q;
    return a < 0 ? a + Q : a;
}

__kernel void run(__global int *spectra, __global const int *polys, __constant int *twiddles) {
    __local int coeff[DEGREE];
    const unsigned t = get_local_id(0);
    const size_t base = get_group_id(0) * DEGREE;

    coeff[t] = polys[base + t];
    coeff[t + DEGREE / 2] = polys[base + t + DEGREE / 2];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (unsigned blocks = 1, span = DEGREE / 2; span > 0; blocks *= 2, span /= 2) {
        unsigned block = t / span;
        unsigned j = 2 * span * block + t % span;
        int u = coeff[j];
        int v = mul_mod(twiddles[blocks + block], coeff[j + span]);
        coeff[j] = u + v;
        coeff[j + span] = u - v;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    spectra[base + t] = canonical(coeff[t]);
    spectra[base + t + DEGREE / 2] = canonical(coeff[t + DEGREE / 2]);
}
