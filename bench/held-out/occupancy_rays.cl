// Adds a robot's laser scans to an occupancy map: each beam counts a pass in the cells it crosses and a hit at its end.
//! size 4 160 9600
//! global 360 N
//! out uint 1500*1500 zero
//! out uint 1500*1500 zero
//! in int 2*N random 0 1500
//! in char 720*N random -60 61
//! value int 1500
kernel void run(global uint *passes, global uint *hits, global const int2 *pose, global const char2 *echo, int side) {
  int beam = get_global_id(0), scan = get_global_id(1);
  int2 p = pose[scan];
  int2 end = p + convert_int2(echo[scan * get_global_size(0) + beam]);
  int dx = abs(end.x - p.x), sx = p.x < end.x ? 1 : -1;
  int dy = -(int)abs(end.y - p.y), sy = p.y < end.y ? 1 : -1;
  int err = dx + dy;

  while (p.x != end.x || p.y != end.y) {
    atomic_inc(&passes[p.y * side + p.x]);
    int e2 = 2 * err;
    if (e2 >= dy) {
      err += dy;
      p.x += sx;
    }
    if (e2 <= dx) {
      err += dx;
      p.y += sy;
    }
    if (p.x < 0 || p.y < 0 || p.x >= side || p.y >= side) return;
  }
  atomic_inc(&hits[p.y * side + p.x]);
}
