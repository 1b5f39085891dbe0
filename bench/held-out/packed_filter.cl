// Scans a bit-packed dictionary column for a range and compacts each page's matching row numbers.
//! size 1<<12 1<<21 1<<25
//! global N//8
//! group 256
//! launches 2
//! out uint N zero
//! out uint N//2048 zero
//! in uint N*11//32+1 random 0 1<<32
//! in int 2048 random 0 100000
//! value uint 11
//! value int 20000
//! value int 45000
//! local 1024
#define ROWS_PER_ITEM 8

uint unpack(__global const uint *words, size_t row, uint width) {
  size_t bit = row * width;
  ulong pair = upsample(words[bit / 32 + 1], words[bit / 32]);
  return (uint)(pair >> (bit % 32)) & ((1u << width) - 1);
}

uint inclusive_sum(uint value, __local uint *scratch) {
  const uint lid = get_local_id(0);
  scratch[lid] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint offset = 1; offset < get_local_size(0); offset *= 2) {
    if (lid >= offset) value += scratch[lid - offset];
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return value;
}

__kernel void run(__global uint *selection, __global uint *page_counts, __global const uint *column,
                  __global const int *dictionary, uint width, int low, int high, __local uint *scratch) {
  const size_t first = get_global_id(0) * ROWS_PER_ITEM;
  uint matches = 0;
  for (uint i = 0; i < ROWS_PER_ITEM; ++i) {
    int value = dictionary[unpack(column, first + i, width)];
    if (value >= low && value < high) matches |= 1u << i;
  }

  const uint end = inclusive_sum(popcount(matches), scratch);
  __global uint *page = selection + get_group_id(0) * get_local_size(0) * ROWS_PER_ITEM;
  uint slot = end - popcount(matches);
  for (uint i = 0; i < ROWS_PER_ITEM; ++i)
    if (matches & (1u << i)) page[slot++] = (uint)(first + i);

  if (get_local_id(0) == get_local_size(0) - 1) page_counts[get_group_id(0)] = end;
}
