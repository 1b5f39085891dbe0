// Shortens delivery rounds of 40 stops on a street grid by reversing stretches until none helps; one work-item a group.
//! size 1 512 1<<14
//! global N
//! group 1
//! out uchar N*40 zero
//! out int N zero
//! in int N*80 random 0 2000
//! value int 40
//! local 40*40*2
//! local 40
__kernel void run(__global uchar *visitOrder, __global int *roundLength, __global const int2 *address, int stops,
                  __local ushort *blocks, __local uchar *tour)
{
    const int courier = get_global_id(0);
    address += courier * stops;

    for (int i = 0; i < stops; ++i) {
        tour[i] = i;
        for (int j = 0; j < stops; ++j) {
            uint2 apart = abs(address[i] - address[j]);
            blocks[i * stops + j] = apart.x + apart.y;
        }
    }

    bool improved;
    do {
        improved = false;
        for (int i = 1; i < stops - 1; ++i)
            for (int j = i + 1; j < stops; ++j) {
                int p = tour[i - 1], q = tour[i], r = tour[j], s = tour[j + 1 == stops ? 0 : j + 1];
                if (blocks[p * stops + r] + blocks[q * stops + s] >= blocks[p * stops + q] + blocks[r * stops + s])
                    continue;
                for (int a = i, b = j; a < b; ++a, --b) {
                    uchar held = tour[a];
                    tour[a] = tour[b];
                    tour[b] = held;
                }
                improved = true;
            }
    } while (improved);

    int total = 0;
    for (int i = 0; i < stops; ++i) {
        total += blocks[tour[i] * stops + tour[(i + 1) % stops]];
        visitOrder[courier * stops + i] = tour[i];
    }
    roundLength[courier] = total;
}
