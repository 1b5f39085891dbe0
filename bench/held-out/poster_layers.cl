// Flattens four RGBA layers, each with its own blend mode and opacity.
//! size 8 320 10240
//! global 1024 N
//! out uchar 4096*N zero
//! in uchar 4096*N*4 random 0 256
//! in int 4 ramp 1 0
//! in uchar 4 random 120 256
//! value int 4
enum { NORMAL, MULTIPLY, SCREEN, OVERLAY };

int3 div255(int3 v) { return (v + 128 + ((v + 128) >> 8)) >> 8; }

int3 blend(int mode, int3 below, int3 above) {
  switch (mode) {
    case MULTIPLY: return div255(below * above);
    case SCREEN: return below + above - div255(below * above);
    case OVERLAY:
      return select(255 - div255(2 * (255 - below) * (255 - above)), div255(2 * below * above), below < 128);
    default: return above;
  }
}

kernel void run(global uchar4 *flat, global const uchar4 *layers, global const int *mode,
                global const uchar *opacity, int count) {
  const size_t pixels = get_global_size(0) * get_global_size(1);
  const size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  int3 colour = 255;
  for (int l = 0; l < count; l++) {
    const int4 top = convert_int4(layers[l * pixels + at]);
    const int alpha = top.w * opacity[l] / 255;
    if (alpha == 0) continue;
    colour = div255(blend(mode[l], colour, top.xyz) * alpha + colour * (255 - alpha));
  }
  flat[at] = (uchar4)(convert_uchar3_sat(colour), 255);
}
