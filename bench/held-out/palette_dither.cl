// Reduces an 8-bit RGBA picture to a palette of 16 colours with ordered dithering.
//! size 32 768 4096
//! global N N
//! out uchar N*N zero
//! in uchar N*N*4 random 0 256
//! in uchar 64 random 0 256
//! value int 16
//! value int 48
constant uchar threshold[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};

int colour_distance(uchar4 a, uchar4 b) {
    int4 d = convert_int4(a) - convert_int4(b);
    d *= d;
    return 3 * d.x + 6 * d.y + d.z;
}

kernel void run(global uchar *indices, global const uchar4 *pixels, constant uchar4 *palette,
                int colours, int strength) {
    size_t x = get_global_id(0), y = get_global_id(1);
    size_t at = y * get_global_size(0) + x;

    uchar4 px = pixels[at];
    if (px.w < 8) {
        indices[at] = 255;  // transparent
        return;
    }
    int offset = (threshold[y % 4][x % 4] - 8) * strength / 16;
    px = convert_uchar4_sat(convert_int4(px) + offset);

    int best = 0, nearest = INT_MAX;
    for (int i = 0; i < colours; ++i) {
        int d = colour_distance(px, palette[i]);
        best = d < nearest ? i : best;
        nearest = min(d, nearest);
    }
    indices[at] = (uchar)best;
}
