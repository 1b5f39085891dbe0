// Completes Sudoku grids by backtracking, within a budget of steps; clues that clash are dropped.
//! size 32 1<<11 1<<16
//! global N
//! group 32
//! out uchar N*81 zero
//! out int N zero
//! in uchar N*81 random 1 50
//! value int 600
typedef struct {
    ushort row[9], col[9], box[9];
    uchar cell[81];
} Board;

int box_of(int pos) { return pos / 27 * 3 + pos % 9 / 3; }

uint candidates(const Board *b, int pos)
{
    return ~(b->row[pos / 9] | b->col[pos % 9] | b->box[box_of(pos)]) & 0x3FE;
}

void toggle(Board *b, int pos, int digit)
{
    ushort bit = 1 << digit;
    b->row[pos / 9] ^= bit;
    b->col[pos % 9] ^= bit;
    b->box[box_of(pos)] ^= bit;
}

__kernel void run(__global uchar *grids, __global int *status, __global const uchar *clues, int max_steps)
{
    int id = get_global_id(0);
    Board b;
    uchar blanks[81];
    int nblanks = 0;

    for (int i = 0; i < 9; i++)
        b.row[i] = b.col[i] = b.box[i] = 0;
    for (int pos = 0; pos < 81; pos++) {
        int digit = clues[id * 81 + pos];
        if (digit <= 9 && (candidates(&b, pos) >> digit & 1)) {
            b.cell[pos] = digit;
            toggle(&b, pos, digit);
        } else {
            b.cell[pos] = 0;
            blanks[nblanks++] = pos;
        }
    }

    int depth = 0, steps = 0;
    while (depth >= 0 && depth < nblanks && steps < max_steps) {
        int pos = blanks[depth];
        int tried = b.cell[pos];
        if (tried)
            toggle(&b, pos, tried);
        uint left = candidates(&b, pos) & (~1u << tried);
        if (left) {
            int digit = 31 - clz(left & -left);
            b.cell[pos] = digit;
            toggle(&b, pos, digit);
            depth++;
        } else {
            b.cell[pos] = 0;
            depth--;
        }
        steps++;
    }

    status[id] = depth == nblanks ? steps : -1;
    for (int pos = 0; pos < 81; pos++)
        grids[id * 81 + pos] = b.cell[pos];
}
