// Tallies taxi trips and fares by the zones where they start and end, and by the hour.
//! size 256 1<<18 1<<23
//! global N
//! group 256
//! out uint 4096 zero
//! out uint 4096 zero
//! out uint 24 zero
//! in int N*4 random -2000 34000
//! in uint N random 0 604800
//! in uint N random 250 9000
#define ZONES_ACROSS 8
#define ZONE_METRES 4000

int zone_of(int2 p)
{
    if (any(p < 0) || any(p >= ZONES_ACROSS * ZONE_METRES))
        return -1;
    return p.y / ZONE_METRES * ZONES_ACROSS + p.x / ZONE_METRES;
}

__kernel void run(__global uint *trips, __global uint *takings, __global uint *by_hour,
                  __global const int4 *route, __global const uint *start_second, __global const uint *fare)
{
    __local uint hours[24];
    int i = get_global_id(0), lid = get_local_id(0);
    if (lid < 24)
        hours[lid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    int from = zone_of(route[i].xy), to = zone_of(route[i].zw);
    if (from >= 0 && to >= 0) {
        int pair = from * ZONES_ACROSS * ZONES_ACROSS + to;
        atomic_inc(&trips[pair]);
        atomic_add(&takings[pair], fare[i]);
        atomic_inc(&hours[start_second[i] / 3600 % 24]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < 24 && hours[lid])
        atomic_add(&by_hour[lid], hours[lid]);
}
