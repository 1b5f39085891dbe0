// Decodes routes in the encoded polyline text format, and gives each one's bounding box and number of points.
// A truncated or overlong number ends its route.
//! size 400 20000 2400000
//! global (N+99)//100*100
//! out int 4*N zero
//! out int N zero
//! in char 120*N+100 random 63 115
//! in uint N+1 ramp 120 100
//! value int N
typedef struct {
  global const char *at, *end;
} Reader;

bool read_delta(Reader *r, int *delta) {
  uint bits = 0;
  int shift = 0, chunk;
  do {
    if (r->at == r->end || shift > 25) return false;
    chunk = *r->at++ - 63;
    bits |= (uint)(chunk & 0x1f) << shift;
    shift += 5;
  } while (chunk >= 0x20);
  *delta = (bits & 1) ? ~(int)(bits >> 1) : (int)(bits >> 1);
  return true;
}

kernel void run(global int4 *boxes, global int *points, global const char *text, global const uint *starts,
                int routes) {
  int route = get_global_id(0);
  if (route >= routes) return;

  Reader r = {text + starts[route], text + starts[route + 1]};
  int2 position = 0, low = INT_MAX, high = INT_MIN;
  int count = 0, dlat, dlng;
  while (read_delta(&r, &dlat) && read_delta(&r, &dlng)) {
    position = add_sat(position, (int2)(dlat, dlng));
    low = min(low, position);
    high = max(high, position);
    count++;
  }
  boxes[route] = count ? (int4)(low, high) : (int4)(0);
  points[route] = count;
}
