// Counts the words, numbers and quoted strings in each line of a text, and hashes its words regardless of case.
//! size 1<<8 1<<15 1<<22
//! global N
//! out uint 4*N zero
//! in uchar 80*N+80 random 32 127
//! in int N+1 ramp 80 60
//! value int N
enum State { BETWEEN, WORD, NUMBER, QUOTED, ESCAPE };

typedef struct {
  uint words, numbers, strings, hash;
} Summary;

static bool is_digit(uchar c) { return c >= '0' && c <= '9'; }
static bool is_letter(uchar c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

kernel void run(global Summary *summaries, global const uchar *text, global const int *line_starts, int lines) {
  int line = get_global_id(0);
  if (line >= lines) return;

  Summary s = {0, 0, 0, 2166136261u};
  enum State state = BETWEEN;
  global const uchar *end = text + line_starts[line + 1];
  for (global const uchar *p = text + line_starts[line]; p != end; ++p) {
    uchar c = *p;
    switch (state) {
    case ESCAPE: state = QUOTED; break;
    case QUOTED:
      if (c == '\\') {
        state = ESCAPE;
      } else if (c == '"') {
        s.strings++;
        state = BETWEEN;
      }
      break;
    default:
      if (is_letter(c) || (state == WORD && is_digit(c))) {
        if (state != WORD) s.words++;
        s.hash = (s.hash ^ (c | 0x20)) * 16777619u;
        state = WORD;
      } else if (is_digit(c) || (state == NUMBER && c == '.')) {
        if (state != NUMBER) s.numbers++;
        state = NUMBER;
      } else {
        state = c == '"' ? QUOTED : BETWEEN;
      }
    }
  }
  summaries[line] = s;
}
