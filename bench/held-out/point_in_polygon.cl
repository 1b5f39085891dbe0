// Geofencing on integer map coordinates: the first of 24 polygons that winds around each point.
//! size 256 1<<16 1<<22
//! global N
//! out int N zero
//! in int N*2 random 0 1000000
//! in int 24*2 random 0 700000
//! in int 25 ramp 20 14
//! in int 500*2 random 0 300000
//! value int 24
//! value int 300000
long side_of(int2 a, int2 b, int2 p)
{
  return (long)(b.x - a.x) * (p.y - a.y) - (long)(p.x - a.x) * (b.y - a.y);
}

int winding_number(int2 p, global const int2 *ring, int n)
{
  int winding = 0;
  for (int i = 0, j = n - 1; i < n; j = i++) {
    int2 a = ring[j], b = ring[i];
    if (a.y <= p.y) {
      if (b.y > p.y && side_of(a, b, p) > 0) ++winding;
    } else if (b.y <= p.y && side_of(a, b, p) < 0) {
      --winding;
    }
  }
  return winding;
}

kernel void run(global int *zone, global const int2 *points, global const int2 *origins,
                global const int *ring_start, global const int2 *vertices, int zones, int extent)
{
  size_t id = get_global_id(0);
  int found = -1;
  for (int z = 0; z < zones; ++z) {
    int2 p = points[id] - origins[z];
    if (any(p < 0) || any(p >= extent)) continue;
    if (winding_number(p, vertices + ring_start[z], ring_start[z + 1] - ring_start[z]) != 0) {
      found = z;
      break;
    }
  }
  zone[id] = found;
}
