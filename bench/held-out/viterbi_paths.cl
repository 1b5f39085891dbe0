// Finds the cheapest path of hidden states for each sequence of symbols, with costs in fixed point.
//! size 64 1<<11 1<<17
//! global N
//! group 64
//! out uchar N*64 zero
//! out int N zero
//! in uchar N*64 random 0 20
//! in int 64 random 10 400
//! in int 160 random 10 900
//! value int 64
#define STATES 8
#define SYMBOLS 20
#define MAX_LENGTH 64

__kernel void run(__global uchar* paths, __global int* totals, __global const uchar* sequences,
                  __constant int* transition, __constant int* emission, int length)
{
    int id = get_global_id(0);
    __global const uchar* seq = &sequences[id * length];
    int cost[STATES], next[STATES];
    uchar from[MAX_LENGTH][STATES];

    for (int s = 0; s < STATES; s++) cost[s] = emission[s * SYMBOLS + seq[0]];
    for (int t = 1; t < length; t++) {
        for (int s = 0; s < STATES; s++) {
            int best = INT_MAX, arg = 0;
            for (int p = 0; p < STATES; p++) {
                int c = cost[p] + transition[p * STATES + s];
                if (c < best) { best = c; arg = p; }
            }
            next[s] = best + emission[s * SYMBOLS + seq[t]];
            from[t][s] = (uchar)arg;
        }
        for (int s = 0; s < STATES; s++) cost[s] = next[s];
    }

    int state = 0;
    for (int s = 1; s < STATES; s++)
        if (cost[s] < cost[state]) state = s;
    totals[id] = cost[state];
    for (int t = length - 1; t >= 0; t--) {
        paths[id * length + t] = (uchar)state;
        if (t > 0) state = from[t][state];
    }
}
