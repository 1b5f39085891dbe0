// Tries every placing of a nonogram line's blocks, to find the cells that are filled, or empty, in all of them.
//! size 8 512 24576
//! global N
//! out uint 3*N zero
//! in uchar 6*N random 1 5
//! in uchar N random 3 7
//! in uchar 25*N random 0 16
//! value int 25
#define MAX_BLOCKS 6
#define KNOWN_FILLED 0
#define KNOWN_EMPTY 1

uint span(int start, int length) { return ((1u << length) - 1) << start; }

kernel void run(global uint *answer, global const uchar *clues, global const uchar *clue_count,
                global const uchar *cells, int width) {
  int line = get_global_id(0);
  int blocks = clue_count[line];
  global const uchar *clue = &clues[line * MAX_BLOCKS];

  uint filled = 0, empty = 0;
  for (int x = 0; x < width; x++) {
    if (cells[line * width + x] == KNOWN_FILLED) filled |= 1u << x;
    if (cells[line * width + x] == KNOWN_EMPTY) empty |= 1u << x;
  }

  // The last start of each block that leaves room for the others.
  int latest[MAX_BLOCKS];
  for (int b = blocks - 1, edge = width; b >= 0; b--) {
    latest[b] = edge - clue[b];
    edge = latest[b] - 1;
  }

  int start[MAX_BLOCKS];
  uint painted[MAX_BLOCKS];
  uint always = span(0, width), ever = 0, ways = 0;
  int b = 0;
  start[0] = -1;
  painted[0] = 0;
  while (b >= 0) {
    int at = ++start[b];
    if (at > latest[b] || (filled & span(0, at) & ~painted[b])) {
      b--;
      continue;
    }
    uint block = span(at, clue[b]);
    if (block & empty) continue;
    uint picture = painted[b] | block;
    if (b + 1 < blocks) {
      painted[b + 1] = picture;
      start[b + 1] = at + clue[b];
      b++;
    } else if (!(filled & ~picture)) {
      always &= picture;
      ever |= picture;
      ways++;
    }
  }
  vstore3((uint3)(ways, ways ? always : 0, ~ever & span(0, width)), line, answer);
}
