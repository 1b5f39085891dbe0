// Screens odd 192-bit candidates for primes with a base-2 power test in Montgomery form.
//! size 8 512 1<<15
//! global N
//! out uint N*6 zero
//! out uchar N zero
//! in uint N*6 random 0 4294967295
#define LIMBS 6
typedef struct { uint w[LIMBS]; } big;

// Takes m from a if a, with its carry word, is at least m.
void reduce_once(big *a, uint top, const big *m)
{
    big d;
    uint borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        ulong t = (ulong)a->w[i] - m->w[i] - borrow;
        d.w[i] = (uint)t;
        borrow = (uint)(t >> 63);
    }
    if (top || !borrow) *a = d;
}

big mont_mul(const big *a, const big *b, const big *m, uint m_inv)
{
    uint t[LIMBS + 2] = {0};
    for (int i = 0; i < LIMBS; i++) {
        ulong c = 0;
        for (int j = 0; j < LIMBS; j++) {
            c += (ulong)a->w[j] * b->w[i] + t[j];
            t[j] = (uint)c;
            c >>= 32;
        }
        c += t[LIMBS];
        t[LIMBS] = (uint)c;
        t[LIMBS + 1] = (uint)(c >> 32);

        uint q = t[0] * m_inv;
        c = ((ulong)q * m->w[0] + t[0]) >> 32;
        for (int j = 1; j < LIMBS; j++) {
            c += (ulong)q * m->w[j] + t[j];
            t[j - 1] = (uint)c;
            c >>= 32;
        }
        c += t[LIMBS];
        t[LIMBS - 1] = (uint)c;
        t[LIMBS] = t[LIMBS + 1] + (uint)(c >> 32);
    }
    big r;
    for (int i = 0; i < LIMBS; i++) r.w[i] = t[i];
    reduce_once(&r, t[LIMBS], m);
    return r;
}

__kernel void run(__global uint *residues, __global uchar *likely_prime, __global const uint *candidates)
{
    const size_t id = get_global_id(0);
    big m, x;
    for (int i = 0; i < LIMBS; i++) m.w[i] = candidates[id * LIMBS + i];
    m.w[0] |= 1;
    m.w[LIMBS - 1] |= 0x80000000u;

    uint inv = m.w[0];
    for (int i = 0; i < 4; i++) inv *= 2 - m.w[0] * inv;

    // One in Montgomery form is 2^192 - m.
    for (int i = 0; i < LIMBS; i++) x.w[i] = ~m.w[i];
    x.w[0] += 1;

    for (int bit = 32 * LIMBS - 1; bit >= 0; bit--) {
        x = mont_mul(&x, &x, &m, -inv);
        if (bit > 0 && (m.w[bit / 32] >> (bit % 32) & 1)) {
            uint top = x.w[LIMBS - 1] >> 31;
            for (int i = LIMBS - 1; i > 0; i--) x.w[i] = x.w[i] << 1 | x.w[i - 1] >> 31;
            x.w[0] <<= 1;
            reduce_once(&x, top, &m);
        }
    }

    const big one = {{1}};
    x = mont_mul(&x, &one, &m, -inv);
    uint differs = 0;
    for (int i = 0; i < LIMBS; i++) {
        residues[id * LIMBS + i] = x.w[i];
        differs |= x.w[i] ^ one.w[i];
    }
    likely_prime[id] = differs == 0;
}
