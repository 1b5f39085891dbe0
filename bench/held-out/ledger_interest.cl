// Compounds 128-bit account balances daily for a month at tiered rates, rounding half to even.
//! size 32 1<<16 1<<22
//! global N
//! out ulong N*2 zero
//! in ulong N random 0 1.8e19
//! in ulong N random 0 100000
//! in uchar N random 0 4
//! in ulong 4*31 random 5e14 4e15
//! value int 31
typedef struct {
  ulong lo, hi;
} u128;

static u128 add128(u128 a, u128 b) {
  u128 r = {a.lo + b.lo, a.hi + b.hi};
  r.hi += r.lo < a.lo;
  return r;
}

// Returns a * fraction / 2^64.
static u128 scale128(u128 a, ulong fraction) {
  const ulong dropped = a.lo * fraction;
  u128 r = add128((u128){a.hi * fraction, mul_hi(a.hi, fraction)}, (u128){mul_hi(a.lo, fraction), 0});
  const ulong midpoint = 1UL << 63;
  if (dropped > midpoint || (dropped == midpoint && (r.lo & 1))) r = add128(r, (u128){1, 0});
  return r;
}

kernel void run(global u128 *closing, global const ulong *opening_lo, global const ulong *opening_hi,
                global const uchar *product, constant ulong *daily_rate, int days) {
  const size_t account = get_global_id(0);
  u128 balance = {opening_lo[account], opening_hi[account]};
  for (int day = 0; day < days; ++day) {
    ulong rate = daily_rate[product[account] * days + day];
    if (balance.hi >= 50000) rate += rate / 10;
    balance = add128(balance, scale128(balance, rate));
  }
  closing[account] = balance;
}
