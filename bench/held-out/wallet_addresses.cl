// Writes 200-bit wallet addresses (a version byte, a hash and a checksum) in Base58, by repeated long division.
//! size 3000 160000 11000000
//! global N
//! out uchar 35*N zero
//! out uchar N zero
//! in uint 6*N random 0 4294967296
//! value uint 5
#define LIMBS 7
#define DIGITS 35
#define BASE58_POW5 656356768u

__constant char ALPHABET[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

// Divides a big-endian number in place, and returns the remainder.
uint bn_div_word(uint *a, uint divisor)
{
    ulong rem = 0;
    for (int i = 0; i < LIMBS; i++) {
        ulong cur = (rem << 32) | a[i];
        a[i] = (uint)(cur / divisor);
        rem = cur % divisor;
    }
    return (uint)rem;
}

__kernel void run(__global uchar *text, __global uchar *length, __global const uint *payload, uint version)
{
    size_t id = get_global_id(0);
    uint num[LIMBS];
    num[0] = version;
    for (int i = 1; i < LIMBS; i++)
        num[i] = payload[id * (LIMBS - 1) + i - 1];

    uchar digits[DIGITS];
    int len = 0;
    while (len < DIGITS) {
        uint chunk = bn_div_word(num, BASE58_POW5);
        for (int k = 0; k < 5; k++) {
            digits[len++] = chunk % 58;
            chunk /= 58;
        }
    }
    while (len > 1 && digits[len - 1] == 0)
        len--;

    __global uchar *out = text + id * DIGITS;
    for (int i = 0; i < DIGITS; i++)
        out[i] = i < len ? ALPHABET[digits[len - 1 - i]] : 0;
    length[id] = len;
}
