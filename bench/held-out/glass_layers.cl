// Orders up to eight transparent fragments of each pixel by depth with a fixed network, then blends them far to near.
//! size 16 384 3072
//! global N N
//! group 16 8
//! out float N*N*4 zero
//! in uint N*N*8 random 1 16777216
//! in uchar N*N*32 random 0 256
//! in uchar N*N random 0 9
//! value int N
//! tolerance 1e-5
#define ORDER(i, j)                                  \
    if (z[i] < z[j]) {                               \
        uint tz = z[i]; z[i] = z[j]; z[j] = tz;      \
        uchar4 tc = c[i]; c[i] = c[j]; c[j] = tc;    \
    }

__kernel void run(__global float4 *frame, __global const uint *fragDepth, __global const uchar4 *fragColor,
                  __global const uchar *fragCount, int width)
{
    int pixel = get_global_id(1) * width + get_global_id(0);
    int layerSize = width * get_global_size(1);
    int count = fragCount[pixel];

    uint z[8];
    uchar4 c[8];
    for (int i = 0; i < 8; i++) {
        z[i] = i < count ? fragDepth[i * layerSize + pixel] : 0;
        c[i] = i < count ? fragColor[i * layerSize + pixel] : (uchar4)(0);
    }

    ORDER(0, 1) ORDER(2, 3) ORDER(4, 5) ORDER(6, 7)
    ORDER(0, 2) ORDER(1, 3) ORDER(4, 6) ORDER(5, 7)
    ORDER(1, 2) ORDER(5, 6)
    ORDER(0, 4) ORDER(1, 5) ORDER(2, 6) ORDER(3, 7)
    ORDER(2, 4) ORDER(3, 5)
    ORDER(1, 2) ORDER(3, 4) ORDER(5, 6)

    float3 rgb = (float3)(0.2f, 0.3f, 0.5f);
    for (int i = 0; i < count; i++) {
        float4 src = convert_float4(c[i]) / 255.0f;
        rgb = mix(rgb, src.xyz, src.w);
    }
    frame[pixel] = (float4)(rgb, 1.0f);
}
