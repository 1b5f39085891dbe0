// One step of the shallow-ice equation. A block stages its tile, then the diffusivity at the cell corners.
//! size 32 704 4736
//! global N N
//! group 16 16
//! out float N*N zero
//! in float N*N random 80 120
//! in float N*N random 1500 1520
//! value int N
//! value int N
//! value float 100
//! value float 0.01
//! value float 1600
//! tolerance 1e-5
#define TILE 16
#define FLOW_FACTOR 2.8e-5f

__kernel void run(__global float *H_new, __global const float *H, __global const float *bed,
                  int nx, int ny, float dx, float dt, float snowline)
{
    __local float sH[TILE + 2][TILE + 2];
    __local float sS[TILE + 2][TILE + 2];
    __local float sD[TILE + 1][TILE + 1];

    const int tx = get_local_id(0), ty = get_local_id(1);
    const int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;

    for (int j = ty; j < TILE + 2; j += TILE) {
        for (int i = tx; i < TILE + 2; i += TILE) {
            int g = clamp(y0 + j - 1, 0, ny - 1) * nx + clamp(x0 + i - 1, 0, nx - 1);
            sH[j][i] = H[g];
            sS[j][i] = H[g] + bed[g];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int k = ty * TILE + tx; k < (TILE + 1) * (TILE + 1); k += TILE * TILE) {
        int j = k / (TILE + 1), i = k % (TILE + 1);
        float h  = 0.25f * (sH[j][i] + sH[j][i + 1] + sH[j + 1][i] + sH[j + 1][i + 1]);
        float gx = (sS[j][i + 1] - sS[j][i] + sS[j + 1][i + 1] - sS[j + 1][i]) / (2.0f * dx);
        float gy = (sS[j + 1][i] - sS[j][i] + sS[j + 1][i + 1] - sS[j][i + 1]) / (2.0f * dx);
        sD[j][i] = FLOW_FACTOR * h * h * h * h * h * (gx * gx + gy * gy);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const float s = sS[ty + 1][tx + 1];
    float east  = (sD[ty][tx + 1] + sD[ty + 1][tx + 1]) * (sS[ty + 1][tx + 2] - s);
    float west  = (sD[ty][tx] + sD[ty + 1][tx]) * (sS[ty + 1][tx] - s);
    float north = (sD[ty + 1][tx] + sD[ty + 1][tx + 1]) * (sS[ty + 2][tx + 1] - s);
    float south = (sD[ty][tx] + sD[ty][tx + 1]) * (sS[ty][tx + 1] - s);
    float balance = fmin(0.007f * (s - snowline), 2.0f);

    float dHdt = (east + west + north + south) / (2.0f * dx * dx) + balance;
    H_new[(y0 + ty) * nx + x0 + tx] = fmax(sH[ty + 1][tx + 1] + dt * dHdt, 0.0f);
}
