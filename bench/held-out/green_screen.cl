// Keys an NV12 video frame over a background, with a soft edge, into 8-bit RGBA. A work-item does 2 by 2 pixels.
//! size 32 1024 8192
//! global N//2 N//2
//! group 16 4
//! out uchar N*N*4 zero
//! in uchar N*N random 16 236
//! in uchar N*N//2 random 16 241
//! in uchar N*N*4 random 0 256
//! value int N
//! value int 54
//! value int 34
__kernel void run(__global uchar4* dst, __global const uchar* luma, __global const uchar* chroma,
                  __global const uchar4* background, int pitch, int keyU, int keyV)
{
    const int x = get_global_id(0) * 2;
    const int y = get_global_id(1) * 2;

    int u = chroma[(y / 2) * pitch + x];
    int v = chroma[(y / 2) * pitch + x + 1];
    const int keyDistance = abs_diff(u, keyU) + abs_diff(v, keyV);
    const int alpha = clamp((keyDistance - 50) * 4, 0, 255);
    u -= 128;
    v -= 128;

    for (int dy = 0; dy < 2; dy++) {
        for (int dx = 0; dx < 2; dx++) {
            const int at = mad24(y + dy, pitch, x + dx);
            const int l = 298 * (luma[at] - 16) + 128;
            int4 fg = (int4)(l + 409 * v, l - 100 * u - 208 * v, l + 516 * u, 255 * 256) >> 8;
            fg = clamp(fg, 0, 255);
            // Remove green spill from the edge.
            if (alpha < 255)
                fg.y = min(fg.y, max(fg.x, fg.z));
            const int4 bg = convert_int4(background[at]);
            dst[at] = convert_uchar4_sat((fg * alpha + bg * (255 - alpha) + 127) / 255);
        }
    }
}
