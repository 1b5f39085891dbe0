// Plays out an opening of Connect Four, then picks the best reply by a four-ply alpha-beta search on bitboards.
//! size 40 3000 240000
//! global N
//! out int 2*N zero
//! in uchar 14*N random 0 7
#define OPENING 14
#define PLIES 4
#define WIN 1000

typedef struct {
    ulong mine, taken;
    int alpha, beta, next;
} Node;

constant int columnOrder[7] = {3, 2, 4, 1, 5, 0, 6};

bool hasFour(ulong b)
{
    ulong h = b & (b >> 7), v = b & (b >> 1), d1 = b & (b >> 6), d2 = b & (b >> 8);
    return ((h & (h >> 14)) | (v & (v >> 2)) | (d1 & (d1 >> 12)) | (d2 & (d2 >> 16))) != 0;
}

// The cell where a disc comes to rest, or 0 if the column is full.
ulong drop(ulong taken, int col) { return (taken + (1UL << 7 * col)) & (0x3FUL << 7 * col); }

int shape(ulong b)
{
    int pairs = popcount(b & (b >> 7)) + popcount(b & (b >> 6)) + popcount(b & (b >> 8));
    return 2 * pairs + 3 * (int)popcount(b & (0x3FUL << 21));
}

kernel void run(global int2 *reply, global const uchar *openings)
{
    int game = get_global_id(0);
    ulong mine = 0, taken = 0;
    for (int m = 0; m < OPENING; m++) {
        ulong cell = drop(taken, openings[game * OPENING + m]);
        if (cell && !hasFour(mine | cell)) {
            mine ^= taken;
            taken |= cell;
        }
    }

    Node stack[PLIES];
    stack[0] = (Node){mine, taken, -2 * WIN, 2 * WIN, 0};
    int ply = 0, bestColumn = -1;
    for (;;) {
        Node *n = &stack[ply];
        int score;
        if (n->next == 7 || n->alpha >= n->beta) {
            if (ply == 0)
                break;
            score = -n->alpha;
            n = &stack[--ply];
        } else {
            ulong cell = drop(n->taken, columnOrder[n->next++]);
            if (!cell)
                continue;
            ulong theirs = n->mine ^ n->taken;
            if (hasFour(n->mine | cell)) {
                score = WIN - ply;
            } else if (ply == PLIES - 1) {
                score = shape(n->mine | cell) - shape(theirs);
            } else {
                stack[++ply] = (Node){theirs, n->taken | cell, -n->beta, -n->alpha, 0};
                continue;
            }
        }
        if (score > n->alpha) {
            n->alpha = score;
            if (ply == 0)
                bestColumn = columnOrder[n->next - 1];
        }
    }
    reply[game] = (int2)(bestColumn, stack[0].alpha);
}
