// Greatest common divisors of pairs of odd 256-bit integers, by the binary method.
//! size 64 1<<12 1<<18
//! global N
//! group 64
//! out uint N*8 zero
//! in uint N*8 random 0 1<<32
//! in uint N*8 random 0 1<<32
#define LIMBS 8

typedef struct { uint w[LIMBS]; } bn_t;

static inline bool bn_is_zero(const bn_t *a)
{
	uint bits = 0;
	for (int i = 0; i < LIMBS; i++)
		bits |= a->w[i];
	return bits == 0;
}

static inline int bn_cmp(const bn_t *a, const bn_t *b)
{
	for (int i = LIMBS - 1; i >= 0; i--) {
		if (a->w[i] > b->w[i]) return 1;
		if (a->w[i] < b->w[i]) return -1;
	}
	return 0;
}

static inline void bn_sub(bn_t *a, const bn_t *b)
{
	uint borrow = 0;
#pragma unroll
	for (int i = 0; i < LIMBS; i++) {
		ulong d = (ulong)a->w[i] - b->w[i] - borrow;
		a->w[i] = (uint)d;
		borrow = (uint)(d >> 63);
	}
}

static inline void bn_halve(bn_t *a)
{
#pragma unroll
	for (int i = 0; i < LIMBS - 1; i++)
		a->w[i] = (a->w[i] >> 1) | (a->w[i + 1] << 31);
	a->w[LIMBS - 1] >>= 1;
}

__kernel void run(__global bn_t *result, __global const bn_t *xs, __global const bn_t *ys)
{
	const size_t gid = get_global_id(0);
	bn_t a = xs[gid], b = ys[gid];
	a.w[0] |= 1;
	b.w[0] |= 1;

	do {
		while ((b.w[0] & 1) == 0)
			bn_halve(&b);
		if (bn_cmp(&a, &b) > 0) {
			bn_t t = a;
			a = b;
			b = t;
		}
		bn_sub(&b, &a);
	} while (!bn_is_zero(&b));

	result[gid] = a;
}
