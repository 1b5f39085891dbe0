// Counts the ways to cover a 6 by 6 pallet with 1 by 2 cartons, around a few damaged boards.
//! size 8 512 16384
//! global N
//! out uint N zero
//! in uchar N*4 random 0 18
#define SIDE 6
#define CELLS (SIDE * SIDE)

// The k-th square of one colour.
int square(int k, int colour)
{
    int row = k / (SIDE / 2);
    return row * SIDE + 2 * (k % (SIDE / 2)) + ((row + colour) & 1);
}

__kernel void run(__global uint *ways, __global const uchar *damage)
{
    int pallet = get_global_id(0);
    const ulong all_cells = (1UL << CELLS) - 1;
    ulong used = 0;
    for (int i = 0; i < 4; i++)
        used |= 1UL << square(damage[4 * pallet + i], i & 1);

    ulong placed[CELLS / 2];
    uchar turned[CELLS / 2];
    uint count = 0;
    int depth = 0, choice = 0;
    while (true) {
        if (used == all_cells) {
            count++;
            choice = 2;
        }
        if (choice == 2) {
            if (depth == 0)
                break;
            depth--;
            used ^= placed[depth];
            choice = turned[depth] + 1;
            continue;
        }
        int cell = 63 - (int)clz(~used & (used + 1));
        bool inside = choice == 0 ? cell % SIDE != SIDE - 1 : cell + SIDE < CELLS;
        ulong carton = (1UL << cell) | (1UL << (cell + (choice == 0 ? 1 : SIDE)));
        if (inside && !(used & carton)) {
            placed[depth] = carton;
            turned[depth++] = choice;
            used |= carton;
            choice = 0;
        } else {
            choice++;
        }
    }
    ways[pallet] = count;
}
