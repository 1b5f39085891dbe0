// Tests odd 62-bit numbers for primality: trial division, then Miller-Rabin in Montgomery form.
//! size 1<<8 1<<14 1<<21
//! global N
//! out uchar N zero
//! in ulong N random 1e15 4e18
//! value ulong 1
__constant uint small_primes[] = {3, 5, 7, 11, 13};

static ulong mont_mul(ulong a, ulong b, ulong n, ulong n_inv)
{
    const ulong hi = mul_hi(a, b), t = mul_hi(a * b * n_inv, n);
    return hi < t ? hi - t + n : hi - t;
}

static bool is_probable_prime(ulong n)
{
    for (int i = 0; i < 5; i++)
        if (n % small_primes[i] == 0) return false;

    ulong n_inv = n;
    for (int i = 0; i < 5; i++) n_inv *= 2 - n * n_inv;
    const ulong one = (0 - n) % n, minus_one = n - one;
    const int s = 63 - (int)clz((n - 1) & (1 - n));

    ulong base = one;
    for (int witness = 2; witness <= 3; witness++) {
        base += one;
        if (base >= n) base -= n;
        ulong x = one, square = base;
        for (ulong e = (n - 1) >> s; e; e >>= 1) {
            if (e & 1) x = mont_mul(x, square, n, n_inv);
            square = mont_mul(square, square, n, n_inv);
        }
        if (x == one) continue;
        for (int r = 1; r < s && x != minus_one; r++) x = mont_mul(x, x, n, n_inv);
        if (x != minus_one) return false;
    }
    return true;
}

__kernel void run(__global uchar *is_prime, __global const ulong *starts, const ulong offset)
{
    const size_t gid = get_global_id(0);
    is_prime[gid] = is_probable_prime((starts[gid] + offset + 2 * gid) | 1);
}
