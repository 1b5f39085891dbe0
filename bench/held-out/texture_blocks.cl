// Compresses an RGBA picture to BC1: two 16-bit colours and sixteen 2-bit indices for each 4x4 block.
//! size 64 1024 14336
//! global N//4 N//4
//! group 8 8
//! out uint N*N//8 zero
//! in uchar 4*N*N random 0 256
//! value int N
static uint to565(int3 c) { return (c.x >> 3) << 11 | (c.y >> 2) << 5 | c.z >> 3; }

static int distanceSquared(int3 a, int3 b) {
  int3 d = a - b;
  return d.x * d.x + d.y * d.y + d.z * d.z;
}

__kernel void run(__global uint2 *blocks, __global const uchar4 *pixels, int width) {
  const int bx = get_global_id(0), by = get_global_id(1);

  uchar4 texels[16];
  uchar4 darkest = (uchar4)(255), brightest = (uchar4)(0);
  for (int i = 0; i < 16; i++) {
    texels[i] = pixels[(by * 4 + i / 4) * width + bx * 4 + i % 4];
    darkest = min(darkest, texels[i]);
    brightest = max(brightest, texels[i]);
  }

  int3 inset = convert_int3(brightest.xyz - darkest.xyz) >> 4;
  int3 palette[4];
  palette[0] = convert_int3(brightest.xyz) - inset;
  palette[1] = convert_int3(darkest.xyz) + inset;
  palette[2] = (2 * palette[0] + palette[1]) / 3;
  palette[3] = (palette[0] + 2 * palette[1]) / 3;

  uint indices = 0;
  for (int i = 0; i < 16; i++) {
    int bestError = INT_MAX;
    uint best = 0;
    for (uint j = 0; j < 4; j++) {
      int error = distanceSquared(convert_int3(texels[i].xyz), palette[j]);
      if (error < bestError) {
        bestError = error;
        best = j;
      }
    }
    indices |= best << (2 * i);
  }
  blocks[by * (width / 4) + bx] = (uint2)(to565(palette[0]) | to565(palette[1]) << 16, indices);
}
