// Explicit vector types and conversions, one pixel per work-item.
//! size 1<<14 1<<20
//! global N
//! out uchar 4*N zero
//! in uchar 4*N random 0 256
//! value float 1.7
//! tolerance 1e-3
kernel void run(global uchar4 *out, global const uchar4 *in, float exposure)
{
    int i = get_global_id(0);
    float4 c = convert_float4(in[i]) * (exposure / 255.0f);
    float grey = dot(c.xyz, (float3)(0.2126f, 0.7152f, 0.0722f));
    c.xyz = mix((float3)grey, c.xyz, 1.2f) / (1.0f + grey);
    out[i] = convert_uchar4_sat_rte(c * 255.0f);
}
