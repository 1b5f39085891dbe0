// Quotes a trade against a constant-product pool, with 128-bit amounts and a 256-bit product.
//! size 64 1<<14 1<<19
//! global N
//! out ulong N*2 zero
//! in ulong N*2 random 1 9e18
//! in ulong N*2 random 1 4e18
//! in ulong N*2 random 1 9e18
typedef struct { ulong lo, hi; } u128;

u128 add128(u128 a, u128 b)
{
    u128 r = { a.lo + b.lo, a.hi + b.hi };
    r.hi += r.lo < a.lo;
    return r;
}

u128 sub128(u128 a, u128 b)
{
    u128 r = { a.lo - b.lo, a.hi - b.hi - (a.lo < b.lo) };
    return r;
}

bool less128(u128 a, u128 b) { return a.hi < b.hi || (a.hi == b.hi && a.lo < b.lo); }

u128 widen(ulong x) { u128 r = { x, 0 }; return r; }

u128 mul64(ulong a, ulong b) { u128 r = { a * b, mul_hi(a, b) }; return r; }

// floor(a * b / d), for a < d < 2^127.
u128 mul_div(u128 a, u128 b, u128 d)
{
    u128 p0 = mul64(a.lo, b.lo);
    u128 p1 = add128(mul64(a.hi, b.lo), widen(p0.hi));
    u128 p2 = add128(mul64(a.lo, b.hi), widen(p1.lo));
    u128 rem = add128(add128(mul64(a.hi, b.hi), widen(p1.hi)), widen(p2.hi));
    u128 q = { p0.lo, p2.lo };
    for (int bit = 0; bit < 128; bit++) {
        rem.hi = rem.hi << 1 | rem.lo >> 63;
        rem.lo = rem.lo << 1 | q.hi >> 63;
        q.hi = q.hi << 1 | q.lo >> 63;
        q.lo <<= 1;
        if (!less128(rem, d)) {
            rem = sub128(rem, d);
            q.lo |= 1;
        }
    }
    return q;
}

__kernel void run(__global u128 *amount_out, __global const u128 *amount_in, __global const u128 *reserve_in,
                  __global const u128 *reserve_out)
{
    size_t i = get_global_id(0);
    u128 paid = amount_in[i];
    paid.hi >>= 2;
    paid = mul_div(widen(997), paid, widen(1000));
    amount_out[i] = mul_div(paid, reserve_out[i], add128(reserve_in[i], paid));
}
