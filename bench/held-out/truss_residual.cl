// Load minus stiffness times displacement for a structure, whose matrix is stored as padded rows of 3 by 3 blocks.
//! size 64 1<<15 1<<20
//! global N
//! group 64
//! out double N*3 zero
//! in double N*81 random -50 50
//! in int N*9 random -N//8 N
//! in double N*3 random -0.01 0.01
//! in double N*3 random -2 2
//! in uchar N random 0 40
//! value int N
//! value int 9
//! tolerance 1e-10
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void run(__global double *residual, __global const double *blocks, __global const int *block_col,
                  __global const double *displacement, __global const double *load, __global const uchar *support,
                  const int nodes, const int blocks_per_row)
{
    const int node = get_global_id(0);
    if (node >= nodes) return;

    double r[3];
    for (int i = 0; i < 3; ++i) r[i] = load[3 * node + i];

    for (int k = 0; k < blocks_per_row; ++k) {
        const int col = block_col[k * nodes + node];
        if (col < 0) continue;  // padding
        for (int i = 0; i < 3; ++i)
            for (int j = 0; j < 3; ++j)
                r[i] -= blocks[(k * 9 + i * 3 + j) * nodes + node] * displacement[3 * col + j];
    }

    // A support of 0, 1 or 2 holds the node along that axis.
    for (int i = 0; i < 3; ++i) residual[3 * node + i] = support[node] == i ? 0.0 : r[i];
}
