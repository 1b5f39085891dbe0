// Converts an NV12 video frame to RGBA with BT.709 weights, a 2x2 block of pixels to a work-item.
//! size 64 1280 6144
//! global N//2 N//2
//! out uchar N*N*4 zero
//! in uchar N*N random 16 236
//! in uchar N*N//2 random 16 241
//! value int N
//! value int N*4
uchar4 to_rgba(uchar luma, int3 chroma)
{
    const int3 rgb = (298 * ((int)luma - 16) + chroma + 128) >> 8;
    return (uchar4)(convert_uchar3_sat(rgb), (uchar)255);
}

__kernel void run(__global uchar* dst, __global const uchar* y_plane, __global const uchar* uv_plane,
                  int src_pitch, int dst_pitch)
{
    const int x = 2 * get_global_id(0);
    const int y = 2 * get_global_id(1);

    const int2 uv = convert_int2(vload2(0, uv_plane + mad24(y / 2, src_pitch, x))) - 128;
    const int3 chroma = (int3)(459 * uv.y, -55 * uv.x - 136 * uv.y, 541 * uv.x);

    #pragma unroll
    for (int line = y; line < y + 2; ++line)
    {
        const uchar2 luma = vload2(0, y_plane + mad24(line, src_pitch, x));
        const uchar8 pixels = (uchar8)(to_rgba(luma.s0, chroma), to_rgba(luma.s1, chroma));
        vstore8(pixels, 0, dst + line * dst_pitch + 4 * x);
    }
}
