// Evens out the contrast of an 8-bit radiograph by blending the tone tables of the four nearest tiles.
//! size 64 1280 10240
//! global N N
//! out uchar N*N zero
//! in uchar N*N random 0 256
//! in uchar 8*8*256 random 0 256
//! value int N
//! value int N//8
//! value int 8
kernel void run(global uchar *result, global const uchar *picture, global const uchar *tables, int stride,
                int tile_size, int tiles) {
    const int2 p = (int2)(get_global_id(0), get_global_id(1));
    const int grey = picture[p.y * stride + p.x];

    // Position among the tile centres, in 256ths of a tile.
    const int2 pos = max(p - tile_size / 2, 0) * 256 / tile_size;
    const int2 t0 = pos >> 8;
    const int2 t1 = min(t0 + 1, tiles - 1);
    const int2 f = pos & 255;

#define TONE(tx, ty) tables[((ty) * tiles + (tx)) * 256 + grey]
    const int top = TONE(t0.x, t0.y) * (256 - f.x) + TONE(t1.x, t0.y) * f.x;
    const int bottom = TONE(t0.x, t1.y) * (256 - f.x) + TONE(t1.x, t1.y) * f.x;
    result[p.y * stride + p.x] = (top * (256 - f.y) + bottom * f.y + 32768) >> 16;
}
