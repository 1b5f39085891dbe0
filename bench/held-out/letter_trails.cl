// Counts the ways each word can be traced through touching cells of a 5 by 5 letter board, using no cell twice.
//! size 1 48 3072
//! global 32 N
//! out int N*32 zero
//! in uchar N*25 random 0 4
//! in uchar 32*10 random 0 4
//! in int 32 random 4 11
#define SIDE 5
#define LONGEST 10
constant int2 heading[8] = {(int2)(1, 0), (int2)(1, 1), (int2)(0, 1), (int2)(-1, 1),
                            (int2)(-1, 0), (int2)(-1, -1), (int2)(0, -1), (int2)(1, -1)};

kernel void run(global int *trails, global const uchar *boards, global const uchar *words, global const int *lengths)
{
  int w = get_global_id(0), b = get_global_id(1);
  global const uchar *board = boards + b * SIDE * SIDE;
  global const uchar *word = words + w * LONGEST;
  int letters = lengths[w], found = 0;

  for (int first = 0; first < SIDE * SIDE; first++) {
    if (board[first] != word[0]) continue;
    char path[LONGEST], tried[LONGEST];
    uint used = 1u << first;
    int top = 0;
    path[0] = first;
    tried[0] = 0;

    while (top >= 0) {
      if (tried[top] == 8) {
        used &= ~(1u << path[top--]);
        continue;
      }
      int2 to = (int2)(path[top] % SIDE, path[top] / SIDE) + heading[tried[top]++];
      if (any(to < 0) || any(to >= SIDE)) continue;
      int cell = to.y * SIDE + to.x;
      if ((used >> cell & 1) || board[cell] != word[top + 1]) continue;
      if (top + 2 == letters) {
        found++;
      } else {
        top++;
        path[top] = cell;
        tried[top] = 0;
        used |= 1u << cell;
      }
    }
  }
  trails[b * get_global_size(0) + w] = found;
}
