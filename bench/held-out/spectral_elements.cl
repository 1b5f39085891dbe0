// Applies the Helmholtz operator to hexahedral spectral elements of 6x6x6 nodes, as tensor contractions.
//! size 50 4000 200000
//! global 6*N 6 6
//! group 6 6 6
//! out double 216*N zero
//! in double 216*N random -1 1
//! in double 36 random -2 2
//! in double 6 random 0.06 0.56
//! in double 7*N random 0.2 1.5
//! value double 0.75
//! tolerance 1e-11
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define NQ 6
typedef double real;

kernel __attribute__((reqd_work_group_size(NQ, NQ, NQ)))
void run(global real *Au, global const real *u, global const real *D, global const real *weight,
         global const real *geometry, const real lambda) {
  local real s_D[NQ][NQ], s_u[NQ][NQ][NQ];
  local real s_r[NQ][NQ][NQ], s_s[NQ][NQ][NQ], s_t[NQ][NQ][NQ];

  const int e = get_group_id(0);
  const int i = get_local_id(0), j = get_local_id(1), k = get_local_id(2);
  const int node = ((e * NQ + k) * NQ + j) * NQ + i;

  if (k == 0) s_D[j][i] = D[j * NQ + i];
  s_u[k][j][i] = u[node];
  barrier(CLK_LOCAL_MEM_FENCE);

  real ur = 0, us = 0, ut = 0;
#pragma unroll
  for (int m = 0; m < NQ; m++) {
    ur += s_D[i][m] * s_u[k][j][m];
    us += s_D[j][m] * s_u[k][m][i];
    ut += s_D[k][m] * s_u[m][j][i];
  }
  global const real *G = geometry + 7 * e;
  const real w = weight[i] * weight[j] * weight[k];
  s_r[k][j][i] = w * (G[0] * ur + G[1] * us + G[2] * ut);
  s_s[k][j][i] = w * (G[1] * ur + G[3] * us + G[4] * ut);
  s_t[k][j][i] = w * (G[2] * ur + G[4] * us + G[5] * ut);
  barrier(CLK_LOCAL_MEM_FENCE);

  real sum = lambda * w * G[6] * s_u[k][j][i];
#pragma unroll
  for (int m = 0; m < NQ; m++) sum += s_D[m][i] * s_r[k][j][m] + s_D[m][j] * s_s[k][m][i] + s_D[m][k] * s_t[m][j][i];
  Au[node] = sum;
}
