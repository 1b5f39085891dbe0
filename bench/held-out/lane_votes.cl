// Hough transform for road markings: each strong edge point votes for the lines that pass through it.
//! size 64 1<<14 1<<20
//! global N
//! out uint 120*1472 zero
//! in int N random 0 1280
//! in int N random 0 720
//! in uchar N random 0 256
//! in int 120*2 random -11585 11586
//! value int 120
//! value int 1472
//! value uint 48
__kernel void run(__global uint *accum, __global const int *px, __global const int *py,
                  __global const uchar *strength, __global const int2 *normals,
                  const int numAngles, const int numRho, const uint threshold)
{
    const int i = get_global_id(0);
    const uint weight = strength[i];
    if (weight < threshold)
        return;

    const int x = px[i] - 640;
    const int y = py[i] - 360;
    for (int a = 0; a < numAngles; a++) {
        // The normals have 14 fractional bits.
        int2 n = normals[a];
        int rho = ((x * n.x + y * n.y + 8192) >> 14) + numRho / 2;
        if (rho >= 0 && rho < numRho)
            atomic_add(accum + a * numRho + rho, weight >> 4);
    }
}
