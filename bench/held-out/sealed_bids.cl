// Finds the best valid bid on each auction lot, and counts each bidder's offers that miss the reserve price.
//! size 256 1<<20 1<<25
//! global N
//! out uint N//16 zero
//! out uint 4096 zero
//! in uint N random 0 N//16
//! in uint N random 0 4096
//! in uint N random 100 900000
//! in uint N//16 random 1000 200000
//! in uint 4096 random 400000 1000000
#define BIDDER_BITS 12

__kernel void run(volatile __global uint *leader, volatile __global uint *tooLow,
                  __global const uint *lotOf, __global const uint *bidderOf, __global const uint *cents,
                  __global const uint *reserve, __global const uint *creditLimit)
{
    const size_t bid = get_global_id(0);
    const uint lot = lotOf[bid];
    const uint bidder = bidderOf[bid];

    uint offer = min(cents[bid], creditLimit[bidder]);
    uint tick = offer < 10000 ? 10 : offer < 100000 ? 50 : 250;
    offer -= offer % tick;

    if (offer < reserve[lot]) {
        atomic_inc(&tooLow[bidder]);
        return;
    }
    // Equal offers go to whoever registered first.
    atomic_max(&leader[lot], offer << BIDDER_BITS | ((1u << BIDDER_BITS) - 1 - bidder));
}
