// Turns an 8-bit RGGB mosaic into RGBA, interpolating green along the weaker gradient.
//! size 64 1024 12288
//! global N N
//! out uchar 4*N*N zero
//! in uchar N*N random 0 256
//! value int N
//! value int N
static int reflect(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

#define P(dx, dy) ((int)raw[reflect(y + (dy), height) * width + reflect(x + (dx), width)])

__kernel void run(__global uchar4 *rgba, __global const uchar *raw, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;

  int centre = P(0, 0);
  int across = P(-1, 0) + P(1, 0), down = P(0, -1) + P(0, 1);
  bool redRow = (y & 1) == 0;
  int r, g, b;

  if ((x ^ y) & 1) {
    g = centre;
    r = ((redRow ? across : down) + 1) >> 1;
    b = ((redRow ? down : across) + 1) >> 1;
  } else {
    int bendX = 2 * centre - P(-2, 0) - P(2, 0), bendY = 2 * centre - P(0, -2) - P(0, 2);
    int gradX = abs(P(-1, 0) - P(1, 0)) + abs(bendX), gradY = abs(P(0, -1) - P(0, 1)) + abs(bendY);
    if (gradX < gradY)
      g = (2 * across + bendX) / 4;
    else if (gradY < gradX)
      g = (2 * down + bendY) / 4;
    else
      g = (2 * (across + down) + bendX + bendY) / 8;

    int corners = (P(-1, -1) + P(1, -1) + P(-1, 1) + P(1, 1) + 2) >> 2;
    r = redRow ? centre : corners;
    b = redRow ? corners : centre;
  }
  rgba[y * width + x] = convert_uchar4_sat((int4)(r, g, b, 255));
}
