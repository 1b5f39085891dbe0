// One tiny launch and a wait: the driver's round trip.
//! size 64 64
//! global N
//! out int N zero
kernel void run(global int *count) { count[get_global_id(0)] += 1; }
