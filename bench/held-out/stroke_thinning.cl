// One thinning pass over a scanned 8-bit page: turns dark pixels on the edge of a stroke white, unless that would break the stroke.
//! size 32 1024 8192
//! global N N
//! group 32 4
//! out uchar N*N zero
//! in uchar N*N random 0 256
//! value int N
//! value int N
//! value uchar 150
//! value int 1
#define INK(X, Y) ((X) >= 0 && (X) < cols && (Y) >= 0 && (Y) < rows && page[(Y) * cols + (X)] < darkerThan)

__kernel void run(__global uchar* thinned, __global const uchar* page, int cols, int rows, uchar darkerThan, int oddPass)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= cols || y >= rows)
        return;

    uchar shade = page[y * cols + x];
    if (shade < darkerThan)
    {
        // Clockwise from north.
        const int around[8] = { INK(x, y - 1), INK(x + 1, y - 1), INK(x + 1, y), INK(x + 1, y + 1),
                                INK(x, y + 1), INK(x - 1, y + 1), INK(x - 1, y), INK(x - 1, y - 1) };
        int inked = 0, runs = 0;
        for (int i = 0; i < 8; i++)
        {
            inked += around[i];
            runs += !around[i] && around[(i + 1) & 7];
        }
        const int n = around[0], e = around[2], s = around[4], w = around[6];
        const bool sheltered = oddPass ? (e && s && (n || w)) : (n && w && (e || s));
        if (inked >= 2 && inked <= 6 && runs == 1 && !sheltered)
            shade = 255;
    }
    thinned[y * cols + x] = shade;
}
