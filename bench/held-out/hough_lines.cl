// Hough transform: every edge pixel votes for the lines through it, at 90 angles.
//! size 64 512 2048
//! global N N
//! group 16 8
//! out int 90*(4*N+1) zero
//! in uchar N*N random 0 256
//! in int 180 random -16384 16384
//! value int N
//! value int 236
#define NUM_ANGLES 90
#define TRIG_SHIFT 14

__kernel void run(__global int *accum, __global const uchar *gradient, __constant int2 *cos_sin,
                  int side, int threshold)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= side || y >= side || gradient[y * side + x] < threshold)
        return;

    const int num_rho = 4 * side + 1;
    for (int n = 0; n < NUM_ANGLES; ++n) {
        int rho = (x * cos_sin[n].x + y * cos_sin[n].y + (1 << (TRIG_SHIFT - 1))) >> TRIG_SHIFT;
        atomic_inc(accum + n * num_rho + rho + 2 * side);
    }
}
