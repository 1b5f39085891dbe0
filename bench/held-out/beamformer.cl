// Power in each of 32 beams formed from the complex 8-bit samples of 48 antennas.
//! size 1<<7 1<<14 1<<21
//! global N 32
//! out float 32*N zero
//! in char 2*48*N random -100 100
//! in float 2*48*32 random -1 1
//! value uint N
//! tolerance 1e-4
#define NR_ANTENNAS 48

typedef float2 cfloat;

static inline cfloat cmul_conj(cfloat a, cfloat b) { return (cfloat)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y); }

__kernel void run(__global float *power, __global const char2 *samples, __constant cfloat *weights,
                  const unsigned nr_samples) {
  const size_t time = get_global_id(0);
  const size_t beam = get_global_id(1);

  cfloat sum = (cfloat)(0.0f);
#pragma unroll 4
  for (unsigned antenna = 0; antenna < NR_ANTENNAS; antenna++) {
    cfloat sample = convert_float2(samples[antenna * nr_samples + time]);
    sum += cmul_conj(sample, weights[beam * NR_ANTENNAS + antenna]);
  }
  power[beam * nr_samples + time] = dot(sum, sum);
}
