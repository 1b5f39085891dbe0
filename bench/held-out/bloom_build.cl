// Builds a hash join's Bloom filter: every key that is not null sets four scattered bits.
//! size 1<<11 1<<19 1<<23
//! global N
//! out uint N//2 zero
//! in ulong N random 0 1e15
//! in uchar N random 0 20
//! value uint N*16-1
//! value uint N
#define NUM_HASHES 4

static inline ulong mix64(ulong h)
{
    h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9UL;
    h = (h ^ (h >> 27)) * 0x94d049bb133111ebUL;
    return h ^ (h >> 31);
}

__kernel void run(__global uint *filter, __global const ulong *keys, __global const uchar *valid,
                  const uint bit_mask, const uint num_rows)
{
    const size_t row = get_global_id(0);
    if (row >= num_rows || !valid[row])
        return;

    const ulong h = mix64(keys[row]);
    const uint h1 = (uint)h, h2 = (uint)(h >> 32) | 1;
    for (uint k = 0; k < NUM_HASHES; k++) {
        uint bit = (h1 + k * h2) & bit_mask;
        atomic_or(&filter[bit / 32], 1u << (bit % 32));
    }
}
