// Reference orbits of the burning-ship fractal for a deep zoom, in 192-bit fixed point with 32-bit limbs.
//! size 16 24576 24576*48
//! global N
//! out uint 12*N zero
//! out int N zero
//! in uint 10*N random 0 4294967296
//! in int 2*N random -1.9 -0.7
//! value int 48
#define LIMBS 6  /* The top limb is the signed whole part. */

void fx_add(uint *r, const uint *a, const uint *b)
{
   ulong carry = 0;
   for (int i = 0; i < LIMBS; i++) {
      carry += (ulong)a[i] + b[i];
      r[i] = (uint)carry;
      carry >>= 32;
   }
}

void fx_negate(uint *a)
{
   uint carry = 1;
   for (int i = 0; i < LIMBS; i++) {
      a[i] = ~a[i] + carry;
      carry = carry && a[i] == 0;
   }
}

/* Neither factor may be negative. */
void fx_mul(uint *r, const uint *a, const uint *b)
{
   uint wide[2 * LIMBS] = {0};
   for (int i = 0; i < LIMBS; i++) {
      uint carry = 0;
      for (int j = 0; j < LIMBS; j++) {
         ulong t = (ulong)a[i] * b[j] + wide[i + j] + carry;
         wide[i + j] = (uint)t;
         carry = t >> 32;
      }
      wide[i + LIMBS] = carry;
   }
   for (int i = 0; i < LIMBS; i++) r[i] = wide[i + LIMBS - 1];
}

__kernel void run(__global uint *last_point, __global int *iterations, __global const uint *fraction,
                  __global const int *whole, int limit)
{
   int id = get_global_id(0), n = 0;
   uint cx[LIMBS], cy[LIMBS], x[LIMBS] = {0}, y[LIMBS] = {0}, xx[LIMBS], yy[LIMBS], t[LIMBS];

   for (int i = 0; i < LIMBS - 1; i++) {
      cx[i] = fraction[(2 * id) * (LIMBS - 1) + i];
      cy[i] = fraction[(2 * id + 1) * (LIMBS - 1) + i];
   }
   cx[LIMBS - 1] = whole[2 * id];
   cy[LIMBS - 1] = whole[2 * id + 1];

   for (int step = 0; step < limit; step++) {
      if (x[LIMBS - 1] >> 31) fx_negate(x);
      if (y[LIMBS - 1] >> 31) fx_negate(y);
      fx_mul(xx, x, x);
      fx_mul(yy, y, y);
      fx_add(t, xx, yy);
      if (t[LIMBS - 1] >= 4) continue;  /* A point that has escaped stays put. */

      fx_mul(t, x, y);
      fx_add(t, t, t);
      fx_add(y, t, cy);
      fx_negate(yy);
      fx_add(t, xx, yy);
      fx_add(x, t, cx);
      n++;
   }

   iterations[id] = n;
   for (int i = 0; i < LIMBS; i++) {
      last_point[(2 * id) * LIMBS + i] = x[i];
      last_point[(2 * id + 1) * LIMBS + i] = y[i];
   }
}
