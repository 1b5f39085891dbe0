// Corrects a photograph's radial distortion, colour fringes and vignetting through a bilinear sampler.
//! size 64 512 7168
//! global N N
//! group 16 8
//! out_image float N zero
//! in_image uchar N random 0 256
//! value float -0.18
//! value float 0.04
//! value float 0.3
//! tolerance 2e-3
const sampler_t bilinear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void run(write_only image2d_t out, read_only image2d_t in, float k1, float k2, float vignette) {
  const int2 pos = (int2)(get_global_id(0), get_global_id(1));
  const int2 dim = get_image_dim(out);
  if (any(pos >= dim)) return;

  const float2 d = (convert_float2(pos) + 0.5f) / convert_float2(dim) - 0.5f;
  const float r2 = 4.0f * dot(d, d);
  const float2 bent = d * (1.0f + r2 * (k1 + r2 * k2));

  float4 pixel = read_imagef(in, bilinear, 0.5f + bent);
  pixel.x = read_imagef(in, bilinear, 0.5f + bent * 1.002f).x;
  pixel.z = read_imagef(in, bilinear, 0.5f + bent * 0.997f).z;
  pixel.xyz *= 1.0f + vignette * r2;
  write_imagef(out, pos, pixel);
}
