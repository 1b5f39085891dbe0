// Ranked probability score and quartile spread of a 16-member weather ensemble, ordered by a sorting network.
//! size 1<<9 1<<17 1<<21
//! global N
//! launches 4
//! out float N zero
//! out float N zero
//! in float N*16 random -15 35
//! in float N random -15 35
//! value int N
//! tolerance 1e-4
#define MEMBERS 16
#define CX(i, j) { float lo = fmin(m[i], m[j]); m[j] = fmax(m[i], m[j]); m[i] = lo; }
#define SORT4(o) CX(o, o + 1) CX(o + 2, o + 3) CX(o, o + 2) CX(o + 1, o + 3) CX(o + 1, o + 2)
/* Batcher's merge of two runs of four, whose elements start at o and lie s apart */
#define MERGE8(o, s) \
    CX(o, o + 4 * s) CX(o + s, o + 5 * s) CX(o + 2 * s, o + 6 * s) CX(o + 3 * s, o + 7 * s) \
    CX(o + 2 * s, o + 4 * s) CX(o + 3 * s, o + 5 * s) \
    CX(o + s, o + 2 * s) CX(o + 3 * s, o + 4 * s) CX(o + 5 * s, o + 6 * s)

__kernel void run(__global float *crps, __global float *spread, __global const float *ensemble,
                  __global const float *observed, int npoints)
{
    int p = get_global_id(0);
    if (p >= npoints) return;

    float m[MEMBERS];
    for (int k = 0; k < MEMBERS; k++)
        m[k] = ensemble[k * npoints + p];

    SORT4(0) SORT4(4) SORT4(8) SORT4(12)
    MERGE8(0, 1) MERGE8(8, 1)
    MERGE8(0, 2) MERGE8(1, 2)
    CX(1, 2) CX(3, 4) CX(5, 6) CX(7, 8) CX(9, 10) CX(11, 12) CX(13, 14)

    float y = observed[p], sum = 0.0f;
    for (int k = 0; k < MEMBERS; k++)
        sum += (m[k] - y) * ((y < m[k] ? MEMBERS : 0) - k - 0.5f);
    crps[p] = 2.0f * sum / (MEMBERS * MEMBERS);
    spread[p] = 0.5f * (m[11] + m[12] - m[3] - m[4]);
}
