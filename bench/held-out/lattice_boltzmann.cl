// One D2Q9 lattice Boltzmann step on a periodic grid: streaming, bounce-back at obstacles and BGK collision.
//! size 32 512 2560
//! global N N
//! out float N*N*9 zero
//! in float N*N*9 random 0.08 0.14
//! in uchar N*N random 0 25
//! value int N
//! value int N
//! value float 1.2
//! tolerance 1e-5
#define FLAG_SOLID 0
__constant int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float W[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

__kernel void run(__global float *f_out, __global const float *f_in, __global const uchar *flags,
                  int nx, int ny, float omega)
{
    const int i = get_global_id(0), j = get_global_id(1);
    const int cell = j * nx + i, cells = nx * ny;

    float f[9], rho = 0.f;
    float2 u = 0.f;
    for (int q = 0; q < 9; q++) {
        const int si = (i - CX[q] + nx) % nx, sj = (j - CY[q] + ny) % ny;
        f[q] = f_in[q * cells + sj * nx + si];
        rho += f[q];
        u += f[q] * (float2)(CX[q], CY[q]);
    }

    if (flags[cell] == FLAG_SOLID) {
        for (int q = 0; q < 9; q++)
            f_out[q * cells + cell] = f[OPPOSITE[q]];
        return;
    }

    u /= rho;
    for (int q = 0; q < 9; q++) {
        const float cu = 3.f * (CX[q] * u.x + CY[q] * u.y);
        const float feq = W[q] * rho * (1.f + cu + 0.5f * cu * cu - 1.5f * dot(u, u));
        f_out[q * cells + cell] = f[q] + omega * (feq - f[q]);
    }
}
