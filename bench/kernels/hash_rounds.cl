// A 64-round compression function in the style of SHA-256, with a private message schedule.
//! size 1<<10 1<<16
//! global N
//! group 64
//! out uint N zero
//! in uint 64 random 0 4e9
uint right(uint x, uint bits) { return rotate(x, 32u - bits); }

kernel void run(global uint *out, constant uint *key)
{
    uint w[64], id = get_global_id(0);
    for (int i = 0; i < 16; i++)
        w[i] = id * (2 * i + 1) + key[i];
    for (int i = 16; i < 64; i++)
        w[i] = w[i - 16] + (right(w[i - 15], 7) ^ right(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
               (right(w[i - 2], 17) ^ right(w[i - 2], 19) ^ w[i - 2] >> 10);
    uint a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (int i = 0; i < 64; i++) {
        uint s = h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + bitselect(g, f, e) + key[i] + w[i];
        uint t = (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + bitselect(b, c, a ^ b);
        h = g, g = f, f = e, e = d + s, d = c, c = b, b = a, a = s + t;
    }
    out[id] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}
