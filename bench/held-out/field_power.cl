// Raises 256-bit elements of the field modulo 2^255 - 19 to a small power, by Montgomery multiplication.
//! size 1<<7 1<<14 1<<21
//! global N
//! group 64
//! out uint 8*N zero
//! in uint 8*N random 0 4294967296
//! value uint 1237
#define LIMBS 8
#define P_INV 0x286bca1bu // -1/p modulo 2^32

typedef struct {
  uint limb[LIMBS];
} Field;

constant Field P = {{0xffffffed, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x7fffffff}};

static uint mac(uint a, uint b, uint c, uint *carry) {
  ulong wide = (ulong)a * b + c + *carry;
  *carry = wide >> 32;
  return (uint)wide;
}

static bool below_modulus(Field a) {
  for (int i = LIMBS - 1; i >= 0; i--)
    if (a.limb[i] != P.limb[i]) return a.limb[i] < P.limb[i];
  return false;
}

static Field reduce(Field a) {
  if (below_modulus(a)) return a;
  uint borrow = 0;
  for (int i = 0; i < LIMBS; i++) {
    ulong difference = (ulong)a.limb[i] - P.limb[i] - borrow;
    a.limb[i] = (uint)difference;
    borrow = difference >> 63;
  }
  return a;
}

static Field multiply(Field a, Field b) {
  Field t = {{0}};
  for (int i = 0; i < LIMBS; i++) {
    uint top = 0, carry = 0;
    for (int j = 0; j < LIMBS; j++) t.limb[j] = mac(a.limb[j], b.limb[i], t.limb[j], &top);
    uint m = t.limb[0] * P_INV;
    mac(m, P.limb[0], t.limb[0], &carry);
    for (int j = 1; j < LIMBS; j++) t.limb[j - 1] = mac(m, P.limb[j], t.limb[j], &carry);
    t.limb[LIMBS - 1] = top + carry;
  }
  return reduce(t);
}

kernel void run(global Field *powers, global const Field *elements, uint exponent) {
  const uint gid = get_global_id(0);
  Field base = elements[gid];
  base.limb[LIMBS - 1] &= 0x7fffffff;
  base = reduce(base);

  Field result = {{38}}; // One, in Montgomery form.
  for (; exponent; exponent >>= 1) {
    if (exponent & 1) result = multiply(result, base);
    base = multiply(base, base);
  }
  powers[gid] = result;
}
