// Scores the best secondary structure of short RNAs by Nussinov's recurrence. Each sequence has a work-group of one
// work-item, so that its table fits in local memory.
//! size 10 1000 24000
//! global N
//! group 1
//! out int N zero
//! in uchar 56*N random 0 4
//! in int N random 40 57
#define MAX_LEN 56
#define MIN_LOOP 3

// Hydrogen bonds between A, C, G and U.
constant short BONDS[4][4] = {{0, 0, 0, 2}, {0, 0, 3, 0}, {0, 3, 0, 1}, {2, 0, 1, 0}};

kernel void run(global int *score, global const uchar *sequences, global const int *lengths) {
  local short best[MAX_LEN][MAX_LEN];
  local uchar seq[MAX_LEN];
  const int id = get_group_id(0);
  const int n = lengths[id];

  for (int i = 0; i < n; i++) {
    seq[i] = sequences[id * MAX_LEN + i];
    for (int j = i; j < n && j <= i + MIN_LOOP; j++) best[i][j] = 0;
  }

  for (int span = MIN_LOOP + 1; span < n; span++) {
    for (int i = 0; i + span < n; i++) {
      const int j = i + span;
      int value = best[i + 1][j - 1] + BONDS[seq[i]][seq[j]];
      for (int k = i; k < j; k++) value = max(value, best[i][k] + best[k + 1][j]);
      best[i][j] = value;
    }
  }
  score[id] = best[0][n - 1];
}
