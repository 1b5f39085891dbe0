// SELECT COUNT(*), SUM(revenue), MAX(quantity) WHERE day is in a range GROUP BY store, with a table for each group.
//! size 1<<13 1<<20 1<<26
//! global N//32
//! group 256
//! out uint 3*200 zero
//! in uchar N random 0 200
//! in int N random 0 2557
//! in uint N random 100 10000
//! in uchar N random 1 51
//! in uchar N random 0 11
//! value int 365
//! value int 2190
//! value ulong N
#define STORES 200

__kernel void run(__global uint *result, __global const uchar *store, __global const int *day,
                  __global const uint *price, __global const uchar *quantity, __global const uchar *discount,
                  int first_day, int last_day, ulong rows) {
  __local uint count[STORES], revenue[STORES], largest[STORES];

  for (size_t g = get_local_id(0); g < STORES; g += get_local_size(0)) count[g] = revenue[g] = largest[g] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t row = get_global_id(0); row < rows; row += get_global_size(0)) {
    if (day[row] >= first_day && day[row] <= last_day) {
      uint g = store[row];
      atomic_inc(&count[g]);
      atomic_add(&revenue[g], price[row] * (100 - discount[row]) / 100);
      atomic_max(&largest[g], (uint)quantity[row]);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (size_t g = get_local_id(0); g < STORES; g += get_local_size(0)) {
    if (count[g] == 0) continue;
    atomic_add(&result[3 * g], count[g]);
    atomic_add(&result[3 * g + 1], revenue[g]);
    atomic_max(&result[3 * g + 2], largest[g]);
  }
}
