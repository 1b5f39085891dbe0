// Stacks nine telescope exposures: sorts each pixel's samples with a network and averages the middle five.
//! size 32 768 3072
//! global N N
//! out float N*N zero
//! in float N*N*9 random 0 4000
//! in float 9 random 0.9 1.1
//! value int N
//! value int N
//! tolerance 1e-5
#define FRAMES 9
#define ORDER(i, j) { float lo = fmin(v[i], v[j]); v[j] = fmax(v[i], v[j]); v[i] = lo; }

__kernel void run(__global float *stacked, __global const float *frames, __constant float *gain,
                  const int width, const int height)
{
  const int col = get_global_id(0), row = get_global_id(1);
  if (col >= width || row >= height) return;
  const size_t plane = (size_t)width * height;
  const size_t pixel = (size_t)row * width + col;

  float v[FRAMES];
  for (int f = 0; f < FRAMES; f++)
    v[f] = gain[f] * frames[f * plane + pixel];

  // Sort the rows of a 3x3 table, then its columns, then mend the diagonals.
  ORDER(0, 1) ORDER(3, 4) ORDER(6, 7) ORDER(1, 2) ORDER(4, 5) ORDER(7, 8) ORDER(0, 1) ORDER(3, 4) ORDER(6, 7)
  ORDER(0, 3) ORDER(3, 6) ORDER(0, 3) ORDER(1, 4) ORDER(4, 7) ORDER(1, 4) ORDER(2, 5) ORDER(5, 8) ORDER(2, 5)
  ORDER(1, 3) ORDER(5, 7) ORDER(2, 6) ORDER(4, 6) ORDER(2, 4) ORDER(2, 3) ORDER(5, 6)

  stacked[pixel] = 0.2f * (v[2] + v[3] + v[4] + v[5] + v[6]);
}
