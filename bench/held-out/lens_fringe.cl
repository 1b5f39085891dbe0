// Removes colour fringes from an RGB photo by scaling red and blue about the centre, and lifts its dark corners.
//! size 240 1500 12000
//! global (N+15)//16*16 (N*2//3+15)//16*16
//! group 16 16
//! out uchar 2*N*N zero
//! in uchar 2*N*N random 0 256
//! value int N
//! value int N*2//3
//! value int 65700
//! value int 65410
//! value int 90
// Positions are in 16.16 fixed point.
static int sample_channel(global const uchar *img, int w, int h, int channel, int2 pos) {
  pos = clamp(pos, (int2)(0), (int2)(w - 1, h - 1) << 16);
  int x0 = pos.x >> 16, y0 = pos.y >> 16;
  int x1 = min(x0 + 1, w - 1), y1 = min(y0 + 1, h - 1);
  int fx = (pos.x >> 8) & 255, fy = (pos.y >> 8) & 255;
  int top = img[(y0 * w + x0) * 3 + channel] * (256 - fx) + img[(y0 * w + x1) * 3 + channel] * fx;
  int bottom = img[(y1 * w + x0) * 3 + channel] * (256 - fx) + img[(y1 * w + x1) * 3 + channel] * fx;
  return (top * (256 - fy) + bottom * fy + 32768) >> 16;
}

kernel void run(global uchar *out, global const uchar *img, int w, int h, int red_scale, int blue_scale, int lift) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= w || y >= h) return;

  int2 centre = (int2)(w / 2, h / 2);
  int2 d = (int2)(x, y) - centre;
  int3 rgb;
  rgb.x = sample_channel(img, w, h, 0, (centre << 16) + d * red_scale);
  rgb.y = img[(y * w + x) * 3 + 1];
  rgb.z = sample_channel(img, w, h, 2, (centre << 16) + d * blue_scale);

  int radius2 = (d.x * d.x + d.y * d.y) / ((centre.x * centre.x + centre.y * centre.y) / 256 + 1);
  int gain = 256 + (lift * radius2 >> 8);
  vstore3(convert_uchar3_sat((rgb * gain + 128) >> 8), y * w + x, out);
}
