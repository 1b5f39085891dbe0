// Burrows-Wheeler transform of 128-letter blocks: a work-group sorts a block's rotations with a bitonic network.
//! size 1 512 1<<15
//! global N*64
//! group 64
//! out uchar N*128 zero
//! out int N zero
//! in uchar N*128 random 97 105
#define LEN 128

bool comes_after(__local const uchar *text, int a, int b)
{
    for (int k = 0; k < LEN; k++) {
        uchar x = text[(a + k) % LEN], y = text[(b + k) % LEN];
        if (x != y)
            return x > y;
    }
    return a > b;
}

__kernel __attribute__((reqd_work_group_size(LEN / 2, 1, 1)))
void run(__global uchar *last_column, __global int *home_row, __global const uchar *plain)
{
    __local uchar text[LEN];
    __local ushort shift[LEN];
    const int me = get_local_id(0), block = get_group_id(0);

    for (int i = me; i < LEN; i += LEN / 2) {
        text[i] = plain[block * LEN + i];
        shift[i] = i;
    }

    for (int width = 1; width < LEN; width *= 2) {
        for (int gap = width; gap >= 1; gap /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            int left = me / gap * 2 * gap + me % gap;
            int right = gap == width ? left ^ (2 * gap - 1) : left + gap;
            ushort a = shift[left], b = shift[right];
            if (comes_after(text, a, b)) {
                shift[left] = b;
                shift[right] = a;
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = me; i < LEN; i += LEN / 2) {
        last_column[block * LEN + i] = text[(shift[i] + LEN - 1) % LEN];
        if (shift[i] == 0)
            home_row[block] = i;
    }
}
