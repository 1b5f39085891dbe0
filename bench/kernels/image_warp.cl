// Filtered reads through a sampler.
//! size 64 1024
//! global N N
//! out_image uchar N zero
//! in_image uchar N random 0 256
//! tolerance 1e-2
constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void run(write_only image2d_t out, read_only image2d_t in)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float2 from = (float2)(0.96f * at.x + 0.17f * at.y, 0.96f * at.y - 0.17f * at.x);
    write_imagef(out, at, read_imagef(in, smooth, from));
}
