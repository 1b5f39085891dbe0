// A video decoder's loop filter across the vertical edges of 8x8 luma blocks, strong or normal by boundary strength.
//! size 384 3200 24576
//! global N//8-1 N*9//16
//! out uchar N*N*9//16 zero
//! in uchar N*N*9//16 random 104 128
//! in uchar N*N*9//1024 random 0 5
//! in uchar N*N*9//1024 random 28 44
//! value int N
#define QP_MIN 28
constant uchar alpha_table[16] = {20, 22, 25, 28, 32, 36, 40, 45, 50, 56, 63, 71, 80, 90, 101, 113};
constant uchar beta_table[16] = {7, 7, 8, 8, 9, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14};
constant uchar tc0_table[3][16] = {{1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5},
                                   {1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7},
                                   {2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8, 9, 10}};

kernel void run(global uchar *dst, global const uchar *src, global const uchar *strength, global const uchar *qp,
                int stride) {
  const int bx = get_global_id(0) + 1, y = get_global_id(1);
  const int block = (y >> 3) * (stride >> 3) + bx;
  global const uchar *in = src + y * stride + bx * 8;
  global uchar *pix = dst + y * stride + bx * 8;

  const int p3 = in[-4], p2 = in[-3], p1 = in[-2], p0 = in[-1];
  const int q0 = in[0], q1 = in[1], q2 = in[2], q3 = in[3];
  for (int i = -4; i < 4; i++) pix[i] = in[i];

  const int bs = strength[block];
  const int index = ((qp[block - 1] + qp[block] + 1) >> 1) - QP_MIN;
  const uint alpha = alpha_table[index], beta = beta_table[index];
  if (bs == 0 || abs(p0 - q0) >= alpha || abs(p1 - p0) >= beta || abs(q1 - q0) >= beta) return;

  const bool flat_p = abs(p2 - p0) < beta, flat_q = abs(q2 - q0) < beta;
  if (bs < 4) {
    const int tc0 = tc0_table[bs - 1][index], tc = tc0 + flat_p + flat_q;
    const int mid = (p0 + q0 + 1) >> 1;
    const int delta = clamp(((q0 - p0) * 4 + (p1 - q1) + 4) >> 3, -tc, tc);
    if (flat_p) pix[-2] = p1 + clamp((p2 + mid - 2 * p1) >> 1, -tc0, tc0);
    if (flat_q) pix[1] = q1 + clamp((q2 + mid - 2 * q1) >> 1, -tc0, tc0);
    pix[-1] = convert_uchar_sat(p0 + delta);
    pix[0] = convert_uchar_sat(q0 - delta);
  } else {
    const bool small_step = abs(p0 - q0) < (alpha >> 2) + 2;
    if (small_step && flat_p) {
      pix[-1] = (p2 + 2 * p1 + 2 * p0 + 2 * q0 + q1 + 4) >> 3;
      pix[-2] = (p2 + p1 + p0 + q0 + 2) >> 2;
      pix[-3] = (2 * p3 + 3 * p2 + p1 + p0 + q0 + 4) >> 3;
    } else {
      pix[-1] = (2 * p1 + p0 + q1 + 2) >> 2;
    }
    if (small_step && flat_q) {
      pix[0] = (p1 + 2 * p0 + 2 * q0 + 2 * q1 + q2 + 4) >> 3;
      pix[1] = (p0 + q0 + q1 + q2 + 2) >> 2;
      pix[2] = (2 * q3 + 3 * q2 + q1 + q0 + p0 + 4) >> 3;
    } else {
      pix[0] = (2 * q1 + q0 + p1 + 2) >> 2;
    }
  }
}
