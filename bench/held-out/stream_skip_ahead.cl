// Jumps 128-bit linear congruential generators ahead by any distance, so that parallel runs get separate streams.
//! size 64 200000 7000000
//! global N
//! out ulong 2*N zero
//! out ulong N zero
//! in ulong 2*N random 0 1.8e19
//! in uint 4*N random 0 4294967296
//! in ulong N random 1 1<<48
//! in uint 4 random 0 4294967296
typedef struct { ulong lo, hi; } u128;

static inline u128 add128(u128 a, u128 b) {
    u128 r = { a.lo + b.lo, a.hi + b.hi };
    r.hi += r.lo < a.lo;
    return r;
}

static inline u128 mul128(u128 a, u128 b) {
    return (u128){ a.lo * b.lo, mul_hi(a.lo, b.lo) + a.lo * b.hi + a.hi * b.lo };
}

static inline u128 from_words(uint4 w) { return (u128){ upsample(w.y, w.x), upsample(w.w, w.z) }; }

kernel void run(global u128 *state_out, global ulong *first_draw, global const u128 *state_in,
                global const uint4 *stream, global const ulong *distance, constant uint4 *multiplier) {
    const size_t id = get_global_id(0);
    const u128 one = { 1, 0 };

    // A full period needs an odd increment and a multiplier of 5 modulo 8.
    u128 a = from_words(*multiplier), c = from_words(stream[id]), x = state_in[id];
    a.lo = (a.lo & ~7UL) | 5;
    c.lo |= 1;

    for (ulong left = distance[id]; left != 0; left >>= 1) {
        if (left & 1) x = add128(mul128(a, x), c);
        c = mul128(add128(a, one), c);
        a = mul128(a, a);
    }
    state_out[id] = x;
    first_draw[id] = rotate(x.hi ^ x.lo, x.hi >> 58);
}
