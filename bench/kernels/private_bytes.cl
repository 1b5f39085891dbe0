// Byte stores at data-dependent places in a private union, read back as words.
//! size 1<<10 1<<17
//! global N
//! out uint N zero
//! in uchar 16*N random 0 256
typedef struct { uint used; union { uchar bytes[64]; uint words[16]; }; } block;

kernel void run(global uint *out, global const uchar *text)
{
    size_t id = get_global_id(0);
    block b = { 0 };
    for (int i = 0; i < 16; i++) {
        uchar c = text[id * 16 + i];
        if (c < 128) {
            b.bytes[b.used++] = c;
        } else {
            b.bytes[b.used++] = 0xc0 | c >> 6;
            b.bytes[b.used++] = 0x80 | (c & 63);
        }
    }
    uint hash = b.used;
    for (int round = 0; round < 4; round++)
        for (int i = 0; i < 16; i++)
            hash = rotate(hash ^ b.words[i], 13u) * 0x9e3779b1u;
    out[id] = hash;
}
