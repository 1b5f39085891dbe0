// Looks for a choice of 16 product options that meets 64 three-way rules, by backtracking.
//! size 8 256 8192
//! global N
//! out int N zero
//! out uint N zero
//! in uchar N*192 random 0 32
//! value int 64
#define OPTIONS 16

// A literal is twice its option, plus one if the option must be off.
bool breaks_a_rule(global const uchar *rules, int count, const char *state) {
  for (int r = 0; r < count; r++) {
    int failed = 0;
    for (int k = 0; k < 3; k++) {
      const int literal = rules[3 * r + k];
      if (state[literal >> 1] == (literal & 1)) failed++;
    }
    if (failed == 3) return true;
  }
  return false;
}

kernel void run(global int *choice, global uint *tries, global const uchar *all_rules, int count) {
  const int product = get_global_id(0);
  global const uchar *rules = all_rules + product * count * 3;
  char state[OPTIONS];
  for (int i = 0; i < OPTIONS; i++) state[i] = -1;

  int option = 0;
  uint steps = 0;
  while (option >= 0 && option < OPTIONS) {
    if (state[option] == 1) {
      state[option--] = -1;
      continue;
    }
    state[option]++;
    steps++;
    if (!breaks_a_rule(rules, count, state)) option++;
  }

  int bits = -1;
  if (option == OPTIONS) {
    bits = 0;
    for (int i = 0; i < OPTIONS; i++) bits |= state[i] << i;
  }
  choice[product] = bits;
  tries[product] = steps;
}
