// Poly1305 tags for multicast packets, under each subscriber's one-time key. Payloads are whole 16-byte blocks.
//! size 1000 130000 7000000
//! global (N+63)//64*64
//! group 64
//! out ulong 2*N zero
//! in uint 8*N random 0 4294967296
//! in uint N random 0 2000
//! in uint 2000*128 random 0 4294967296
//! in uint 2000 random 8 33
//! value uint N
#define SLOT_BLOCKS 32

typedef struct {
  ulong lo, hi;
} u128;

static inline u128 mul64(ulong a, ulong b) { return (u128){a * b, mul_hi(a, b)}; }

static inline u128 add128(u128 a, u128 b) {
  u128 r;
  r.lo = a.lo + b.lo;
  r.hi = a.hi + b.hi + (r.lo < a.lo);
  return r;
}

static inline u128 widen(ulong a) { return (u128){a, 0}; }

kernel void run(global ulong2 *tags, global const ulong4 *keys, global const uint *channel,
                global const ulong2 *payloads, global const uint *num_blocks, uint subscribers) {
  const uint gid = get_global_id(0);
  if (gid >= subscribers) return;

  const ulong4 key = keys[gid];
  const ulong r0 = key.s0 & 0x0ffffffc0fffffffUL, r1 = key.s1 & 0x0ffffffc0ffffffcUL;
  const ulong s1 = r1 + (r1 >> 2);
  global const ulong2 *m = payloads + channel[gid] * SLOT_BLOCKS;
  ulong h0 = 0, h1 = 0, h2 = 0;

  for (uint left = num_blocks[channel[gid]]; left; left--, m++) {
    u128 d0 = add128(widen(h0), widen(m->x));
    u128 d1 = add128(add128(widen(h1), widen(m->y)), widen(d0.hi));
    h0 = d0.lo;
    h1 = d1.lo;
    h2 += d1.hi + 1;

    /* h *= r, partly reduced modulo 2^130 - 5 */
    d0 = add128(mul64(h0, r0), mul64(h1, s1));
    d1 = add128(add128(mul64(h0, r1), mul64(h1, r0)), widen(h2 * s1));
    d1 = add128(d1, widen(d0.hi));
    h2 = h2 * r0 + d1.hi;
    ulong c = (h2 >> 2) + (h2 & ~3UL);
    h0 = d0.lo + c;
    c = h0 < c;
    h1 = d1.lo + c;
    h2 = (h2 & 3) + (h1 < c);
  }

  const u128 g0 = add128(widen(h0), widen(5));
  const u128 g1 = add128(widen(h1), widen(g0.hi));
  const ulong mask = 0 - ((h2 + g1.hi) >> 2);
  const u128 h = {bitselect(h0, g0.lo, mask), bitselect(h1, g1.lo, mask)};
  const u128 tag = add128(h, (u128){key.s2, key.s3});
  tags[gid] = (ulong2)(tag.lo, tag.hi);
}
