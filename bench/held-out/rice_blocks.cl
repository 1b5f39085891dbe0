// Lossless coding of sensor samples: differences, then Rice codes, one block to a group of one work-item.
//! size 8 1<<13 1<<15
//! global N
//! group 1
//! out uint N*256 zero
//! out uint N zero
//! in int N*256 ramp 3 300
//! value int 256
#define ESCAPE 12
#define RAW_BITS 16

typedef struct {
    __global uint *words;
    ulong pending;
    uint pending_bits;
    uint written;
} bit_writer;

static void put_bits(bit_writer *w, uint value, uint count) {
    w->pending |= (ulong)value << w->pending_bits;
    w->pending_bits += count;
    if (w->pending_bits >= 32) {
        w->words[w->written++] = (uint)w->pending;
        w->pending >>= 32;
        w->pending_bits -= 32;
    }
}

static uint zigzag(int d) { return ((uint)d << 1) ^ (d < 0 ? ~0u : 0u); }

__kernel void run(__global uint *stream, __global uint *bit_counts, __global const int *samples, int block_len) {
    const size_t block = get_global_id(0);
    __global const int *x = samples + block * block_len;

    uint total = 0;
    for (int i = 1; i < block_len; i++)
        total += zigzag(x[i] - x[i - 1]);
    const uint k = 31 - clz(max(total / (block_len - 1), 1u));

    bit_writer w = {stream + block * block_len, 0, 0, 0};
    put_bits(&w, k, 5);
    put_bits(&w, (uint)x[0], 32);
    for (int i = 1; i < block_len; i++) {
        const uint residual = zigzag(x[i] - x[i - 1]);
        const uint quotient = residual >> k;
        if (quotient < ESCAPE) {
            put_bits(&w, 1u << quotient, quotient + 1);
            put_bits(&w, residual & ((1u << k) - 1), k);
        } else {
            put_bits(&w, 0, ESCAPE);
            put_bits(&w, residual, RAW_BITS);
        }
    }
    bit_counts[block] = w.written * 32 + w.pending_bits;
    if (w.pending_bits)
        w.words[w.written] = (uint)w.pending;
}
