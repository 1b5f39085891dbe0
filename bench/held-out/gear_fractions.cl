// Evaluates continued fractions exactly, as 384-bit numerators and denominators.
//! size 64 1<<14 1<<19
//! global N
//! out uint N*12 zero
//! out uint N*12 zero
//! in uchar N*48 random 1 200
//! in int N random 24 49
#define LIMBS 12
#define MAX_TERMS 48

typedef struct { uint limb[LIMBS]; } Big;

// (now, before) becomes (term * now + before, now).
void advance(Big *now, Big *before, uint term) {
  ulong carry = 0;
  for (int i = 0; i < LIMBS; i++) {
    carry += (ulong)now->limb[i] * term + before->limb[i];
    before->limb[i] = now->limb[i];
    now->limb[i] = (uint)carry;
    carry >>= 32;
  }
}

kernel void run(global Big *numerator, global Big *denominator, global const uchar *terms, global const int *counts) {
  const int id = get_global_id(0);
  Big p = {{1}}, p_before = {{0}}, q = {{0}}, q_before = {{1}};
  for (int k = 0; k < counts[id]; k++) {
    const uint term = terms[id * MAX_TERMS + k];
    advance(&p, &p_before, term);
    advance(&q, &q_before, term);
  }
  numerator[id] = p;
  denominator[id] = q;
}
