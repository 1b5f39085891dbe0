// Adds the quality of every base of aligned DNA reads to a tally for its genome position and letter.
//! size 32 1<<14 1<<20
//! global N
//! group 32
//! out uint (N*8+160)*4 zero
//! in uint N ramp 8 40
//! in uchar N*25 random 0 256
//! in uchar N*100 random 2 42
//! in uchar N random 0 2
//! value uint 100
//! value uint 13
__kernel void run(__global uint* tally, __global const uint* start, __global const uchar* packed_bases,
                  __global const uchar* phred, __global const uchar* is_reverse, uint read_len, uint min_phred) {
  const uint read = get_global_id(0);
  __global const uchar* bases = packed_bases + read * ((read_len + 3) / 4);
  __global const uchar* quals = phred + read * read_len;

  // Drop the poor tail first.
  uint usable = read_len;
  while (usable > 0 && quals[usable - 1] < 20) --usable;

  const bool reverse = is_reverse[read];
  for (uint i = 0; i < usable; ++i) {
    if (quals[i] < min_phred) continue;
    uint letter = (bases[i >> 2] >> (2 * (i & 3))) & 3;
    uint where = start[read] + i;
    if (reverse) {
      letter ^= 3;
      where = start[read] + read_len - 1 - i;
    }
    atomic_add(&tally[4 * where + letter], (uint)quals[i]);
  }
}
