// One round of widest-path routing: each router takes the neighbour that offers the most bandwidth.
//! size 256 3<<15 3<<20
//! global N
//! group 128
//! out uint N zero
//! out int N zero
//! in int N+1 ramp 10 10
//! in int N*10+10 random 0 N
//! in uchar N*10+10 random 0 40
//! in uint N random 0 4000
//! in uchar N random 0 18
#define MAX_HOPS 15

__kernel void run(__global uint *new_width, __global int *next_hop, __global const int *first_link,
                  __global const int *peer, __global const uchar *link_rate, __global const uint *width,
                  __global const uchar *hops)
{
    int router = get_global_id(0);
    uint best = width[router];
    int best_hops = hops[router], via = -1;

    for (int e = first_link[router]; e < first_link[router + 1]; e++) {
        int n = peer[e];
        if (link_rate[e] == 0 || hops[n] >= MAX_HOPS)
            continue;
        uint offer = min(width[n], 100u * link_rate[e]);
        if (offer > best || (offer == best && hops[n] + 1 < best_hops)) {
            best = offer;
            best_hops = hops[n] + 1;
            via = n;
        }
    }
    new_width[router] = best;
    next_hop[router] = via;
}
