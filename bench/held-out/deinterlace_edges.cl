// Deinterlaces 8-bit video: fills in odd lines along the best-matching edge, limited by how much has moved.
//! size 64 1024 6144
//! global N N//2
//! group 32 4
//! out uchar N*N zero
//! in uchar N*N random 0 256
//! in uchar N*N random 0 256
//! value int N
//! value int N
#define AT(line, dx) ((int)(line)[clamp(x + (dx), 0, w - 1)])

__kernel void run(__global uchar *dst, __global const uchar *cur, __global const uchar *prev, int w, int h)
{
    int x = get_global_id(0);
    int y = get_global_id(1) * 2 + 1;
    if (x >= w || y >= h)
        return;

    int y_below = y + 1 < h ? y + 1 : y - 1;
    __global const uchar *above = cur + (y - 1) * w;
    __global const uchar *below = cur + y_below * w;

    int spatial = 0;
    uint best = UINT_MAX;
    for (int slope = -2; slope <= 2; slope++) {
        uint score = abs(slope);
        for (int k = -1; k <= 1; k++)
            score += abs_diff(AT(above, k + slope), AT(below, k - slope));
        if (score < best) {
            best = score;
            spatial = rhadd(AT(above, slope), AT(below, -slope));
        }
    }

    int temporal = (cur[y * w + x] + prev[y * w + x]) >> 1;
    int motion = max(abs(cur[y * w + x] - prev[y * w + x]),
                     abs(above[x] - prev[(y - 1) * w + x]) + abs(below[x] - prev[y_below * w + x])) / 2;
    dst[(y - 1) * w + x] = above[x];
    dst[y * w + x] = (uchar)clamp(spatial, temporal - motion, temporal + motion);
}
