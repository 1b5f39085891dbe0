// A soft Kuwahara filter on an RGBA image: the means of four quadrants, weighted against their variance.
//! size 16 256 2560
//! global N N
//! out_image uchar N zero
//! in_image uchar N random 0 256
//! value int 2
//! tolerance 1e-3
const sampler_t smp = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void run(write_only image2d_t dst, read_only image2d_t src, int radius)
{
  const int2 pos = (int2)(get_global_id(0), get_global_id(1));
  if (pos.x >= get_image_width(dst) || pos.y >= get_image_height(dst)) return;

  const float norm = 1.0f / ((radius + 1) * (radius + 1));
  float3 colour = 0.0f;
  float total = 0.0f;

  for (int q = 0; q < 4; q++)
  {
    const int2 dir = (int2)(q & 1 ? 1 : -1, q & 2 ? 1 : -1);
    float3 mean = 0.0f, square = 0.0f;
    for (int j = 0; j <= radius; j++)
      for (int i = 0; i <= radius; i++)
      {
        const float3 c = read_imagef(src, smp, pos + dir * (int2)(i, j)).xyz;
        mean += c;
        square += c * c;
      }
    mean *= norm;
    const float variance = dot(fabs(square * norm - mean * mean), (float3)(0.299f, 0.587f, 0.114f));
    const float w = 1.0f / (1e-4f + variance * variance);
    colour += w * mean;
    total += w;
  }

  write_imagef(dst, pos, (float4)(colour / total, read_imagef(src, smp, pos).w));
}
