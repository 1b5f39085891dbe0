// Sorts the sixteen probe readings of each die, and reports their quartiles and outliers.
//! size 64 3<<15 3<<20
//! global N
//! out float N*3 zero
//! out uchar N zero
//! in float N*16 random 0.2 0.9
//! value int N
#define PROBES 16

__kernel void run(__global float *quartiles, __global uchar *outliers, __global const float *readings, int dies)
{
    int die = get_global_id(0);
    if (die >= dies)
        return;
    float v[PROBES];
    for (int i = 0; i < PROBES; i++)
        v[i] = readings[die * PROBES + i];

    // Odd-even merge network.
    for (int p = 1; p < PROBES; p *= 2)
        for (int k = p; k >= 1; k /= 2)
            for (int j = k % p; j + k < PROBES; j += 2 * k)
                for (int i = 0; i < k && i + j + k < PROBES; i++)
                    if ((i + j) / (2 * p) == (i + j + k) / (2 * p)) {
                        float a = v[i + j], b = v[i + j + k];
                        v[i + j] = fmin(a, b);
                        v[i + j + k] = fmax(a, b);
                    }

    float range = v[12] - v[3];
    uchar far = 0;
    for (int i = 0; i < PROBES; i++)
        far += fabs(v[i] - v[8]) > range;
    vstore3((float3)(v[3], v[8], v[12]), die, quartiles);
    outliers[die] = far;
}
