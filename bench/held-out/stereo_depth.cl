// Matches 5 by 5 windows between two 8-bit camera pictures, and keeps the disparity if it is clearly the best.
//! size 32 192 1536
//! global N N
//! group 16 16
//! out uchar N*N zero
//! in uchar N*N random 0 256
//! in uchar N*N random 0 256
//! value int N
//! value int N
//! value int 16
#define RADIUS 2

__kernel void run(__global uchar *disparity, __global const uchar *left, __global const uchar *right,
                  int cols, int rows, int max_disp)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < RADIUS || y < RADIUS || x >= cols - RADIUS || y >= rows - RADIUS) {
        disparity[y * cols + x] = 0;
        return;
    }

    uint best = 1 << 20, second = 1 << 20;
    int best_d = 0;
    for (int d = 0; d < max_disp && x - d >= RADIUS; d++) {
        uint sad = 0;
        for (int j = -RADIUS; j <= RADIUS; j++)
            for (int i = -RADIUS; i <= RADIUS; i++)
                sad += abs_diff(left[(y + j) * cols + x + i], right[(y + j) * cols + x + i - d]);
        if (sad < best) {
            second = best;
            best = sad;
            best_d = d;
        } else if (sad < second) {
            second = sad;
        }
    }
    disparity[y * cols + x] = best * 105 < second * 100 ? best_d + 1 : 0;
}
