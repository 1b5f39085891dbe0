// Compresses independent 2 KiB blocks with a greedy LZSS coder, one block to a group of one work-item.
//! size 8 1<<10 1<<13
//! global N
//! group 1
//! out uchar 2320*N zero
//! out uint N zero
//! in uchar 2048*N random 97 102
//! value uint 2048
//! value uint 2320
#define HASH_BITS 9
#define MIN_MATCH 3
#define MAX_MATCH 18
#define EMPTY 0xffff

static uint hash3(global const uchar *p) { return ((p[0] | p[1] << 8 | p[2] << 16) * 2654435761u) >> (32 - HASH_BITS); }

kernel void run(global uchar *packed, global uint *packed_sizes, global const uchar *data, uint block_size,
                uint capacity) {
  const size_t block = get_global_id(0);
  global const uchar *in = data + block * block_size;
  global uchar *const start = packed + block * capacity;
  global uchar *out = start;

  ushort last_seen[1 << HASH_BITS];
  for (int i = 0; i < 1 << HASH_BITS; i++) last_seen[i] = EMPTY;

  uint pos = 0;
  while (pos < block_size) {
    global uchar *flags = out++;
    *flags = 0;
    for (int bit = 0; bit < 8 && pos < block_size; bit++) {
      uint length = 0, candidate = EMPTY;
      if (pos + MIN_MATCH <= block_size) {
        uint h = hash3(in + pos);
        candidate = last_seen[h];
        last_seen[h] = pos;
      }
      if (candidate != EMPTY) {
        uint limit = min((uint)MAX_MATCH, block_size - pos);
        while (length < limit && in[candidate + length] == in[pos + length]) length++;
      }
      if (length >= MIN_MATCH) {
        uint offset = pos - candidate;
        *flags |= 1 << bit;
        *out++ = offset & 0xff;
        *out++ = (offset >> 8) << 4 | (length - MIN_MATCH);
        pos += length;
      } else {
        *out++ = in[pos++];
      }
    }
  }
  packed_sizes[block] = out - start;
}
