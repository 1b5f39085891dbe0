// One round of an instant-runoff count. A ballot goes to its first choice that is still standing.
//! size 512 320000 14400000
//! global N
//! out uint 400*13 zero
//! out uint 12*13 zero
//! in uchar 6*N random 0 13
//! in int N ramp 399/N 1
//! in uchar 12 ramp 0.25 0
//! value int 6
#define CANDIDATES 12
#define BLANK CANDIDATES

__kernel void run(__global uint *votes, __global uint *transfers, __global const uchar *rankings,
                  __global const int *precinct, __constant uchar *standing, const int ranks)
{
    const size_t ballot = get_global_id(0);
    __global const uchar *marks = rankings + ballot * ranks;

    int first = BLANK, choice = BLANK;
    for (int r = 0; r < ranks; r++) {
        int c = marks[r];
        if (c == BLANK)
            continue;
        if (first == BLANK)
            first = c;
        if (standing[c]) {
            choice = c;
            break;
        }
    }

    // The last column holds the exhausted ballots.
    atomic_inc(&votes[precinct[ballot] * (CANDIDATES + 1) + choice]);
    if (first != choice)
        atomic_inc(&transfers[first * (CANDIDATES + 1) + choice]);
}
