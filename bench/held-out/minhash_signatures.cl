// MinHash signatures for finding near-duplicates: the least hash of a document's 4-byte shingles, for 32 seeds.
//! size 16 1<<13 1<<16
//! global 32 N
//! out uint N*32 zero
//! in uchar N*128+128 random 32 127
//! in uint N+1 ramp 128 100
//! in uint 32 random 0 4294967295
#define SHINGLE 4

static uint hash_word(uint word, uint seed)
{
    uint h = seed ^ (rotate(word * 0xcc9e2d51u, 15u) * 0x1b873593u);
    h = (rotate(h, 13u) * 5u + 0xe6546b64u) ^ SHINGLE;
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

kernel void run(global uint *signatures, global const uchar *text, global const uint *doc_start,
                global const uint *seeds)
{
    const uint perm = get_global_id(0), doc = get_global_id(1);
    const uint first = doc_start[doc], last = doc_start[doc + 1];
    const uint seed = seeds[perm];

    uint window = 0, lowest = UINT_MAX;
    for (uint p = first; p < last; p++) {
        uchar c = text[p];
        if (c >= 'A' && c <= 'Z')
            c += 'a' - 'A';
        window = (window << 8) | c;
        if (p - first >= SHINGLE - 1)
            lowest = min(lowest, hash_word(window, seed));
    }
    signatures[doc * get_global_size(0) + perm] = lowest;
}
