// Packs rows of speech samples into four bits each, with a predictor and a step size that adapt as the row goes.
//! size 8 1<<12 1<<17
//! global N
//! group 8
//! out uchar N*160 zero
//! out int N*2 zero
//! in int N*320 random -9000 9000
#define FRAME 320
__constant short growth[8] = { 228, 232, 240, 256, 310, 400, 500, 620 };

struct coder { int last, before, step; };

static uint encode(struct coder *c, int pcm)
{
    int guess = (3 * c->last - c->before) / 4;
    int miss = pcm - guess;
    int size = min((int)abs(miss) * 4 / c->step, 7);
    int change = ((2 * size + 1) * c->step) >> 3;

    c->before = c->last;
    c->last = clamp(miss < 0 ? guess - change : guess + change, -32768, 32767);
    c->step = clamp((c->step * growth[size]) >> 8, 16, 24000);
    return size | (miss < 0 ? 8 : 0);
}

__kernel void run(__global uchar *nibbles, __global int2 *trailer, __global const int *pcm)
{
    size_t frame = get_global_id(0);
    __global const int *src = pcm + frame * FRAME;
    __global uchar *dst = nibbles + frame * (FRAME / 2);
    struct coder c = { 0, 0, 128 };

    for (int k = 0; k < FRAME / 2; k++) {
        uint low = encode(&c, *src++);
        uint high = encode(&c, *src++);
        *dst++ = (uchar)(high << 4 | low);
    }
    trailer[frame] = (int2)(c.last, c.step);
}
