// One half-step of alternating least squares: builds each viewer's normal equations from their ratings and solves them.
//! size 16 1<<12 1<<18
//! global N
//! out float N*10 zero
//! in int N+1 ramp 24 20
//! in int N*24+20 random 0 5000
//! in float N*24+20 random 1 5
//! in float 5000*10 random -1 1
//! value float 0.1
//! tolerance 1e-3
#define K 10

kernel void run(global float *viewer_factors, global const int *row_ptr, global const int *film,
                global const float *rating, global const float *film_factors, float lambda) {
  int u = get_global_id(0);
  float A[K][K] = {{0}};
  float b[K] = {0};

  for (int r = row_ptr[u]; r < row_ptr[u + 1]; r++) {
    global const float *y = film_factors + film[r] * K;
    for (int i = 0; i < K; i++) {
      b[i] += rating[r] * y[i];
      for (int j = 0; j <= i; j++) A[i][j] += y[i] * y[j];
    }
  }
  for (int i = 0; i < K; i++) A[i][i] += lambda * (row_ptr[u + 1] - row_ptr[u] + 1);

  // Factor A into L times its transpose, in place.
  for (int i = 0; i < K; i++)
    for (int j = 0; j <= i; j++) {
      float s = A[i][j];
      for (int k = 0; k < j; k++) s -= A[i][k] * A[j][k];
      A[i][j] = i == j ? sqrt(s) : s / A[j][j];
    }

  for (int i = 0; i < K; i++) {
    for (int k = 0; k < i; k++) b[i] -= A[i][k] * b[k];
    b[i] /= A[i][i];
  }
  for (int i = K - 1; i >= 0; i--) {
    for (int k = i + 1; k < K; k++) b[i] -= A[k][i] * b[k];
    b[i] /= A[i][i];
    viewer_factors[u * K + i] = b[i];
  }
}
