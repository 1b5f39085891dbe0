// Counts, by backtracking, the ways to place nine queens on boards where some squares are forbidden.
//! size 64 1<<9 1<<18
//! global N
//! group 64
//! out uint N zero
//! in uint 9*N random 0 512
//! in uint 9*N random 0 512
//! value int 9
#define MAX_SIDE 16

__kernel void run(__global uint *solutions, __global const uint *maskA, __global const uint *maskB, int side) {
  const int board = get_global_id(0);
  const uint full = (1u << side) - 1;
  uint allowed[MAX_SIDE], untried[MAX_SIDE], columns[MAX_SIDE], left[MAX_SIDE], right[MAX_SIDE];

  // A square is forbidden where both masks mark it.
  for (int r = 0; r < side; r++) allowed[r] = full & ~(maskA[board * side + r] & maskB[board * side + r]);

  uint found = 0;
  int row = 0;
  columns[0] = left[0] = right[0] = 0;
  untried[0] = allowed[0];
  while (row >= 0) {
    if (untried[row] == 0) {
      row--;
      continue;
    }
    uint queen = untried[row] & -untried[row];
    untried[row] ^= queen;
    if (row == side - 1) {
      found++;
    } else {
      columns[row + 1] = columns[row] | queen;
      left[row + 1] = (left[row] | queen) << 1;
      right[row + 1] = (right[row] | queen) >> 1;
      row++;
      untried[row] = allowed[row] & ~(columns[row] | left[row] | right[row]);
    }
  }
  solutions[board] = found;
}
