// Proof of work: the first word of Keccak-256 of a header and each nonce, and the least nonce under a target.
//! size 128 1<<15 1<<21
//! global N
//! group 128
//! out ulong N zero
//! out uint 1 random 4000000000 4000000001
//! in ulong 4 random 0 9e18
//! value ulong 1<<56
__constant ulong ROUND_CONSTANTS[24] = {
    0x0000000000000001UL, 0x0000000000008082UL, 0x800000000000808aUL, 0x8000000080008000UL,
    0x000000000000808bUL, 0x0000000080000001UL, 0x8000000080008081UL, 0x8000000000008009UL,
    0x000000000000008aUL, 0x0000000000000088UL, 0x0000000080008009UL, 0x000000008000000aUL,
    0x000000008000808bUL, 0x800000000000008bUL, 0x8000000000008089UL, 0x8000000000008003UL,
    0x8000000000008002UL, 0x8000000000000080UL, 0x000000000000800aUL, 0x800000008000000aUL,
    0x8000000080008081UL, 0x8000000000008080UL, 0x0000000080000001UL, 0x8000000080008008UL};
__constant uint RHO[25] = {0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14};

#define ROL64(x, n) rotate((ulong)(x), (ulong)(n))

static void permute(ulong *a)
{
    for (int r = 0; r < 24; r++) {
        ulong parity[5], b[25];
        #pragma unroll
        for (int x = 0; x < 5; x++)
            parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
        #pragma unroll
        for (int i = 0; i < 25; i++) {
            const int x = i % 5, y = i / 5;
            const ulong d = parity[(x + 4) % 5] ^ ROL64(parity[(x + 1) % 5], 1);
            b[y + 5 * ((2 * x + 3 * y) % 5)] = ROL64(a[i] ^ d, RHO[i]);
        }
        #pragma unroll
        for (int i = 0; i < 25; i++) {
            const int row = i - i % 5;
            a[i] = b[i] ^ (~b[row + (i + 1) % 5] & b[row + (i + 2) % 5]);
        }
        a[0] ^= ROUND_CONSTANTS[r];
    }
}

__kernel __attribute__((reqd_work_group_size(128, 1, 1)))
void run(__global ulong *hashes, volatile __global uint *winner, __constant ulong *header, ulong target)
{
    const uint nonce = get_global_id(0);
    ulong state[25] = {0};
    for (int i = 0; i < 4; i++)
        state[i] = header[i];
    state[4] = nonce;
    state[5] = 0x01;
    state[16] = 0x8000000000000000UL;

    permute(state);

    const ulong hash = as_ulong(as_uchar8(state[0]).s76543210);
    hashes[nonce] = hash;
    if (hash < target)
        atomic_min(winner, nonce);
}
