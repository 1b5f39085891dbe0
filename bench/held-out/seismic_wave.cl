// One time step of the 3D acoustic wave equation, fourth order in space, marching along z with a tile in local memory.
//! size 32 256 1024
//! global N N
//! group 16 16
//! out float (N+4)*(N+4)*60 zero
//! in float (N+4)*(N+4)*60 random -1 1
//! in float (N+4)*(N+4)*60 random -1 1
//! in float (N+4)*(N+4)*60 random 0.05 0.2
//! value int N+4
//! value int N+4
//! value int 60
//! tolerance 1e-4
#define R 2
#define TILE 16
#define C0 (-7.5f)
#define C1 (4.0f / 3.0f)
#define C2 (-1.0f / 12.0f)

__kernel __attribute__((reqd_work_group_size(TILE, TILE, 1))) void
run(__global float *restrict next, __global const float *restrict now, __global const float *restrict before,
    __global const float *restrict courant2, const int dimx, const int dimy, const int dimz) {
  __local float tile[TILE + 2 * R][TILE + 2 * R];

  const int lx = get_local_id(0), ly = get_local_id(1);
  const int tx = lx + R, ty = ly + R;
  const int plane = dimx * dimy;
  int idx = (get_global_id(1) + R) * dimx + get_global_id(0) + R;

  float back2, back1 = now[idx], centre = now[idx + plane];
  float front1 = now[idx + 2 * plane], front2 = now[idx + 3 * plane];
  idx += R * plane;

  for (int z = R; z < dimz - R; z++, idx += plane) {
    back2 = back1;
    back1 = centre;
    centre = front1;
    front1 = front2;
    front2 = now[idx + R * plane];

    barrier(CLK_LOCAL_MEM_FENCE);
    tile[ty][tx] = centre;
    if (ly < R) {
      tile[ly][tx] = now[idx - R * dimx];
      tile[ty + TILE][tx] = now[idx + TILE * dimx];
    }
    if (lx < R) {
      tile[ty][lx] = now[idx - R];
      tile[ty][tx + TILE] = now[idx + TILE];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    float lap = C0 * centre;
    lap += C1 * (back1 + front1 + tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1]);
    lap += C2 * (back2 + front2 + tile[ty - 2][tx] + tile[ty + 2][tx] + tile[ty][tx - 2] + tile[ty][tx + 2]);
    next[idx] = 2.0f * centre - before[idx] + courant2[idx] * lap;
  }
}
