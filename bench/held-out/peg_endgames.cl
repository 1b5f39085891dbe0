// Searches peg solitaire positions on a 6 by 6 board, depth first and within a budget of jumps, for the fewest pegs left.
//! size 4 1<<11 1<<17
//! global N
//! out uchar N zero
//! out uint N zero
//! in ulong N random 0 1<<48
//! value uint 300
/* One bit a hole, eight bits a row; the two spare columns stop jumps from wrapping. */
#define HOLES 0x3F3F3F3F3F3FUL

ulong shifted(ulong bits, int by) { return by > 0 ? bits << by : bits >> -by; }
int stride_of(int dir) { return (dir & 1 ? 8 : 1) * (dir & 2 ? -1 : 1); }

ulong landings(ulong pegs, int dir)
{
    int s = stride_of(dir);
    return shifted(shifted(pegs, s) & pegs, s) & ~pegs & HOLES;
}

typedef struct { ulong pegs, todo; int dir; } Ply;

__kernel void run(__global uchar *fewest, __global uint *jumps_made, __global const ulong *layouts, const uint budget)
{
    const int id = get_global_id(0);
    Ply line[36];
    int d = 0;
    line[0].pegs = layouts[id] & HOLES;
    line[0].dir = 0;
    line[0].todo = landings(line[0].pegs, 0);

    int best = popcount(line[0].pegs);
    uint jumps = 0;
    while (d >= 0 && jumps < budget && best > 1)
    {
        Ply *here = &line[d];
        if (here->todo == 0)
        {
            if (++here->dir == 4) d--;
            else here->todo = landings(here->pegs, here->dir);
            continue;
        }
        ulong hole = here->todo & -here->todo;
        here->todo ^= hole;
        int back = -stride_of(here->dir);
        ulong after = here->pegs ^ hole ^ shifted(hole, back) ^ shifted(hole, 2 * back);

        Ply next = { after, landings(after, 0), 0 };
        line[++d] = next;
        best = min(best, (int)popcount(after));
        jumps++;
    }
    fewest[id] = best;
    jumps_made[id] = jumps;
}
