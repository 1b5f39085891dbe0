// Fills in the missing lines of an interlaced luma field: along edges where things move, from other fields where not.
//! size 32 640 4224
//! global N N/2
//! out uchar N*N zero
//! in uchar N*N/2 random 16 236
//! in uchar N*N/2 random 100 140
//! in uchar N*N/2 random 100 140
//! value int N
//! value int N/2
//! value int 12
#define PIX(row, x) ((int)(row)[clamp((x), 0, width - 1)])

__kernel void run(__global uchar *frame, __global const uchar *cur, __global const uchar *prev,
                  __global const uchar *next, int width, int lines, int motion_limit)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    __global const uchar *above = cur + y * width;
    __global const uchar *below = cur + min(y + 1, lines - 1) * width;

    int best_score = INT_MAX, spatial = 0;
    for (int slant = -2; slant <= 2; slant++) {
        int score = 4 * abs(slant);
        for (int k = -1; k <= 1; k++)
            score += abs(PIX(above, x + slant + k) - PIX(below, x - slant + k));
        if (score < best_score) {
            best_score = score;
            spatial    = (PIX(above, x + slant) + PIX(below, x - slant) + 1) >> 1;
        }
    }

    uchar before = prev[y * width + x], after = next[y * width + x];
    int motion   = min((int)abs_diff(before, after), motion_limit);
    int temporal = rhadd(before, after);

    frame[(2 * y) * width + x]     = above[x];
    frame[(2 * y + 1) * width + x] = (spatial * motion + temporal * (motion_limit - motion)) / motion_limit;
}
