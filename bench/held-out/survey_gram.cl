// Forms the weighted cross-product matrix of each survey's 32 variables, through tiles in local memory.
//! size 2 80 3840
//! global 32 8 N
//! group 32 8 1
//! out float N*1024 zero
//! in float N*256*32 random -1 2
//! in float N*256 random 0.2 2
//! value int 256
//! tolerance 1e-4
#define VARS 32
#define ROWS 8

kernel void run(global float *gram, global const float *answers, global const float *weight, int people) {
  local float tile[ROWS][VARS];
  local float w[ROWS];
  const int col = get_local_id(0), row = get_local_id(1), survey = get_group_id(2);
  float acc[VARS / ROWS] = {0.0f};

  for (int first = 0; first < people; first += ROWS) {
    const int person = survey * people + first + row;
    tile[row][col] = answers[person * VARS + col];
    if (col == 0) w[row] = weight[person];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int p = 0; p < ROWS; p++) {
      const float scaled = w[p] * tile[p][col];
      for (int k = 0; k < VARS / ROWS; k++) acc[k] += scaled * tile[p][row + k * ROWS];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int k = 0; k < VARS / ROWS; k++) gram[(survey * VARS + row + k * ROWS) * VARS + col] = acc[k];
}
