// Counts the ways to place eight queens on boards where some squares are forbidden.
//! size 64 1<<11 1<<17
//! global N
//! group 64
//! out uint N zero
//! in uchar N*64 random 0 100
//! value int 8
//! value int 25
#define MAX_N 16

__kernel void run(__global uint *solutions, __global const uchar *hazard, int n, int limit)
{
    const size_t board = get_global_id(0);
    uint allowed[MAX_N], todo[MAX_N], cols[MAX_N], left[MAX_N], right[MAX_N];

    for (int r = 0; r < n; r++) {
        allowed[r] = 0;
        for (int c = 0; c < n; c++)
            allowed[r] |= (uint)(hazard[(board * n + r) * n + c] >= limit) << c;
    }

    uint found = 0;
    int row = 0;
    cols[0] = left[0] = right[0] = 0;
    todo[0] = allowed[0];
    while (row >= 0) {
        if (todo[row] == 0) {
            row--;
            continue;
        }
        const uint bit = todo[row] & -todo[row];
        todo[row] ^= bit;
        if (row == n - 1) {
            found++;
            continue;
        }
        cols[row + 1] = cols[row] | bit;
        left[row + 1] = (left[row] | bit) << 1;
        right[row + 1] = (right[row] | bit) >> 1;
        row++;
        todo[row] = allowed[row] & ~(cols[row] | left[row] | right[row]);
    }
    solutions[board] = found;
}
