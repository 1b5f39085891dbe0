// Restores lossless audio subframes from their residuals by linear prediction, each with its own order and shift.
//! size 60 3200 128000
//! global N
//! out int 576*N zero
//! in int 576*N random -3000 3000
//! in int 12*N random -330 330
//! in uchar N random 4 13
//! in uchar N random 12 15
//! value uint 576
#define MAX_ORDER 12

kernel void run(global int *pcm, global const int *residual, global const int *qlp_coeffs, global const uchar *orders,
                global const uchar *shifts, uint blocksize) {
  const size_t frame = get_global_id(0);
  const uint order = orders[frame];
  const int shift = shifts[frame];
  global const int *res = residual + frame * blocksize;
  global int *data = pcm + frame * blocksize;

  int coeff[MAX_ORDER];
  for (uint j = 0; j < order; j++) {
    coeff[j] = qlp_coeffs[frame * MAX_ORDER + j];
    data[j] = res[j]; /* warm-up samples are stored verbatim */
  }
  for (uint i = order; i < blocksize; i++) {
    long sum = 0;
    for (uint j = 0; j < order; j++) sum += (long)coeff[j] * data[i - j - 1];
    data[i] = res[i] + (int)(sum >> shift);
  }
}
