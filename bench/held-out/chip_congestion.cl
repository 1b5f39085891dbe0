// Estimates wiring congestion on a chip: each two-pin net takes an L-shaped route and books the tracks it crosses.
//! size 256 65536 65536*40
//! global N
//! group 128
//! out int 512*512 zero
//! out int 512*512 zero
//! out int 512*512 zero
//! in int 2*N random 0 512
//! in char 2*N random -14 15
//! in uchar N random 1 5
//! in int N random 0 2000
//! value int 512
typedef struct {
  int x, y;
} Cell;

static void book_row(volatile global int *demand, int side, int y, int x0, int x1, int tracks) {
  for (int x = min(x0, x1); x < max(x0, x1); ++x) atomic_add(demand + y * side + x, tracks);
}

static void book_column(volatile global int *demand, int side, int x, int y0, int y1, int tracks) {
  for (int y = min(y0, y1); y < max(y0, y1); ++y) atomic_add(demand + y * side + x, tracks);
}

kernel void run(global int *horizontal, global int *vertical, global int *worst_delay, global const Cell *driver,
                global const char2 *reach, global const uchar *width, global const int *delay, int side) {
  int net = get_global_id(0);
  Cell from = driver[net];
  Cell to = {clamp(from.x + reach[net].x, 0, side - 1), clamp(from.y + reach[net].y, 0, side - 1)};

  // The longer leg comes first.
  Cell bend = from;
  if (abs(to.x - from.x) >= abs(to.y - from.y)) {
    bend.x = to.x;
    book_row(horizontal, side, from.y, from.x, to.x, width[net]);
    book_column(vertical, side, to.x, from.y, to.y, width[net]);
  } else {
    bend.y = to.y;
    book_column(vertical, side, from.x, from.y, to.y, width[net]);
    book_row(horizontal, side, to.y, from.x, to.x, width[net]);
  }
  atomic_max(&worst_delay[bend.y * side + bend.x], delay[net]);
}
