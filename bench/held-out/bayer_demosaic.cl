// Turns an 8-bit RGGB mosaic into RGBA by gradient-corrected interpolation, from a tile in local memory.
//! size 64 1024 6144
//! global N N
//! group 16 16
//! out uchar N*N*4 zero
//! in uchar N*N random 0 256
//! value int N
//! value int N
#define TILE 16
#define HALO 2
#define SPAN (TILE + 2 * HALO)
#define P(dx, dy) tile[ly + HALO + (dy)][lx + HALO + (dx)]

int reflect(int i, int n) { return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i; }

kernel void run(global uchar4 *rgba, global const uchar *raw, const int width, const int height)
{
  local uchar tile[SPAN][SPAN];
  const int lx = get_local_id(0), ly = get_local_id(1);
  const int x0 = get_group_id(0) * TILE, y0 = get_group_id(1) * TILE;

  for(int i = ly * TILE + lx; i < SPAN * SPAN; i += TILE * TILE)
  {
    const int tx = i % SPAN, ty = i / SPAN;
    tile[ty][tx] = raw[reflect(y0 + ty - HALO, height) * width + reflect(x0 + tx - HALO, width)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int c = P(0, 0);
  const int h1 = P(-1, 0) + P(1, 0), v1 = P(0, -1) + P(0, 1);
  const int h2 = P(-2, 0) + P(2, 0), v2 = P(0, -2) + P(0, 2);
  const int diagonal = P(-1, -1) + P(1, -1) + P(-1, 1) + P(1, 1);

  int4 colour;
  if((lx & 1) == (ly & 1))
    colour = (int4)(16 * c, 8 * c + 4 * (h1 + v1) - 2 * (h2 + v2), 12 * c + 4 * diagonal - 3 * (h2 + v2), 4080);
  else
    colour = (int4)(10 * c + 8 * h1 - 2 * (h2 + diagonal) + v2, 16 * c,
                    10 * c + 8 * v1 - 2 * (v2 + diagonal) + h2, 4080);
  if(ly & 1) colour = colour.zyxw;

  rgba[(y0 + ly) * width + x0 + lx] = convert_uchar4_sat((colour + 8) >> 4);
}
