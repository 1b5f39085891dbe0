// Adds network packets to a count-min sketch of bytes per flow, and notes the ports seen in a bitmap.
//! size 128 1<<18 1<<24
//! global N
//! group 128
//! out uint 4*16384 zero
//! out uint 2048 zero
//! in uint N random 167772160 167774208
//! in uint N random 3232235520 3232235584
//! in uint N random 0 4294967295
//! in uint N random 40 1501
//! value uint 16383
//! value uint N-5
#define DEPTH 4

static uint scramble(uint h, uint word) {
  h = (h ^ word) * 0x9e3779b1u;
  return rotate(h, 13u) + (h >> 17);
}

kernel void run(volatile global uint *sketch, volatile global uint *ports_seen, global const uint *src,
                global const uint *dst, global const uint *ports, global const uint *bytes, uint mask, uint packets) {
  size_t p = get_global_id(0);
  if (p >= packets) return;

  uint service = ports[p] & 0xffff;
  for (uint d = 0; d < DEPTH; d++) {
    uint h = scramble(scramble(scramble(d + 1, src[p]), dst[p]), service);
    atomic_add(&sketch[d * (mask + 1) + (h & mask)], bytes[p]);
  }
  if (bytes[p] < 100) atomic_or(&ports_seen[service / 32], 1u << (service % 32));
}
