// Disparity of an 8-bit stereo pair: the least sum of absolute differences over 5x5 windows, from local tiles.
//! size 16 256 2048
//! global N N
//! group 16 16
//! out uchar N*N zero
//! in uchar N*N random 0 256
//! in uchar N*N random 0 256
//! value int N
//! value int N
#define TILE 16
#define RADIUS 2
#define MAX_DISP 24
#define SPAN (TILE + 2 * RADIUS)
#define PIXEL(img, x, y) img[mad24(clamp(y, 0, rows - 1), cols, clamp(x, 0, cols - 1))]

__kernel void run(__global uchar* disparity, __global const uchar* left, __global const uchar* right,
                  int cols, int rows)
{
    __local uchar tileL[SPAN][SPAN];
    __local uchar tileR[SPAN][SPAN + MAX_DISP];

    const int lx = get_local_id(0), ly = get_local_id(1);
    const int x0 = (int)get_group_id(0) * TILE - RADIUS;
    const int y0 = (int)get_group_id(1) * TILE - RADIUS;

    for (int j = ly; j < SPAN; j += TILE)
    {
        for (int i = lx; i < SPAN; i += TILE)
            tileL[j][i] = PIXEL(left, x0 + i, y0 + j);
        for (int i = lx; i < SPAN + MAX_DISP; i += TILE)
            tileR[j][i] = PIXEL(right, x0 + i - MAX_DISP, y0 + j);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint bestCost = UINT_MAX;
    int bestDisp = 0;
    for (int d = 0; d < MAX_DISP; d++)
    {
        uint cost = 0;
        for (int j = 0; j <= 2 * RADIUS; j++)
            for (int i = 0; i <= 2 * RADIUS; i++)
                cost += abs_diff(tileL[ly + j][lx + i], tileR[ly + j][lx + i + MAX_DISP - d]);
        if (cost < bestCost)
        {
            bestCost = cost;
            bestDisp = d;
        }
    }

    const int x = get_global_id(0), y = get_global_id(1);
    if (x < cols && y < rows)
        disparity[y * cols + x] = convert_uchar_sat(bestDisp * 8);
}
