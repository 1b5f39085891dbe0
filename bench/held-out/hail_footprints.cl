// Stamps each hail report on a map, keeping the largest stone and the hours with hail in every cell.
//! size 64 1<<14 1<<19
//! global N
//! out uint 512*512 zero
//! out uint 512*512 zero
//! in int N*2 random 0 512
//! in uchar N random 5 80
//! in uchar N random 0 24
//! value int 512
kernel void run(global uint *largest, global uint *hours, global const int2 *place,
                global const uchar *stone_mm, global const uchar *hour, int side) {
  const size_t report = get_global_id(0);
  const int2 c = place[report];
  const int stone = stone_mm[report];
  const int r = 1 + stone / 20;
  const uint bit = 1u << hour[report];

  for (int y = max(c.y - r, 0); y <= min(c.y + r, side - 1); y++) {
    for (int x = max(c.x - r, 0); x <= min(c.x + r, side - 1); x++) {
      const int d2 = (x - c.x) * (x - c.x) + (y - c.y) * (y - c.y);
      if (d2 > r * r) continue;
      atomic_max(largest + y * side + x, (uint)(stone - stone * d2 / (2 * r * r)));
      atomic_or(hours + y * side + x, bit);
    }
  }
}
