// Decides with 192-bit integers whether a point is inside, on or outside the circle through three others, for flipping mesh edges.
//! size 64 1<<20 1<<24
//! global N
//! group 64
//! out char N zero
//! out ulong N*3 zero
//! in int N*8 random -1000000000 1000000000
typedef struct { ulong lo, mid, hi; } i192;

static inline i192 product(long a, ulong b) {
  i192 r;
  r.lo = (ulong)a * b;
  r.mid = mul_hi((ulong)a, b) - (a < 0 ? b : 0);
  r.hi = (a < 0 && b != 0) ? ULONG_MAX : 0;
  return r;
}

static inline i192 plus(i192 a, i192 b) {
  i192 r;
  r.lo = a.lo + b.lo;
  ulong partial = a.mid + b.mid;
  r.mid = partial + (r.lo < a.lo);
  r.hi = a.hi + b.hi + (partial < a.mid) + (r.mid < partial);
  return r;
}

static inline long wedge(long2 u, long2 v) { return u.x * v.y - u.y * v.x; }
static inline ulong lifted(long2 u) { return (ulong)(u.x * u.x) + (ulong)(u.y * u.y); }

__kernel void run(__global char *side, __global i192 *determinant, __global const int2 *corners) {
  const size_t quad = get_global_id(0);
  const long2 d = convert_long2(corners[4 * quad + 3]);
  const long2 a = convert_long2(corners[4 * quad]) - d;
  const long2 b = convert_long2(corners[4 * quad + 1]) - d;
  const long2 c = convert_long2(corners[4 * quad + 2]) - d;

  i192 det = product(wedge(b, c), lifted(a));
  det = plus(det, product(wedge(c, a), lifted(b)));
  det = plus(det, product(wedge(a, b), lifted(c)));

  int s = (long)det.hi < 0 ? -1 : (det.lo | det.mid | det.hi) != 0;
  side[quad] = wedge(b - a, c - a) < 0 ? -s : s;
  determinant[quad] = det;
}
