// Encrypts a buffer with the ChaCha20 stream cipher, one 64-byte block to a work-item.
//! size 1<<8 1<<18 7<<20
//! global N
//! out uint 16*N zero
//! in uint 16*N random 0 4294967296
//! in uint 8 random 0 4294967296
//! in uint 3 random 0 4294967296
//! value uint 1
#define MIX(a, b, d, n)                                                                                                \
  x[a] += x[b];                                                                                                        \
  x[d] = rotate(x[d] ^ x[a], (uint)(n))
#define QUARTER(a, b, c, d)                                                                                            \
  do {                                                                                                                 \
    MIX(a, b, d, 16);                                                                                                  \
    MIX(c, d, b, 12);                                                                                                  \
    MIX(a, b, d, 8);                                                                                                   \
    MIX(c, d, b, 7);                                                                                                   \
  } while (0)

static void keystream(uint *x, const uint *state) {
  for (int i = 0; i < 16; i++) x[i] = state[i];
  for (int round = 0; round < 20; round += 2) {
    QUARTER(0, 4, 8, 12);
    QUARTER(1, 5, 9, 13);
    QUARTER(2, 6, 10, 14);
    QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15);
    QUARTER(1, 6, 11, 12);
    QUARTER(2, 7, 8, 13);
    QUARTER(3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++) x[i] += state[i];
}

__kernel void run(__global uint *cipher, __global const uint *plain, __constant uint *key, __constant uint *nonce,
                  uint first_block) {
  const uint gid = get_global_id(0);
  uint state[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  for (int i = 0; i < 8; i++) state[4 + i] = key[i];
  state[12] = first_block + gid;
  for (int i = 0; i < 3; i++) state[13 + i] = nonce[i];

  uint stream[16];
  keystream(stream, state);
  for (int i = 0; i < 16; i++) cipher[gid * 16 + i] = plain[gid * 16 + i] ^ stream[i];
}
