// Power spectrogram in decibels: a Hann window and a 256-point Stockham FFT in local memory for each frame.
//! size 4 1<<11 1<<17
//! global 128 N
//! group 128 1
//! out float N*128 zero
//! in float N*128+128 random -1 1
//! value int 128
//! tolerance 1e-3
#define LOG2_SIZE 8
#define FFT_SIZE (1 << LOG2_SIZE)
#define HALF_SIZE (FFT_SIZE / 2)

typedef float2 cfloat;

static inline cfloat cmul(cfloat a, cfloat b) { return (cfloat)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

static inline cfloat twiddle(float angle) {
    float c;
    float s = sincos(angle, &c);
    return (cfloat)(c, s);
}

__kernel void run(__global float *power, __global const float *signal, int hop) {
    __local cfloat work[2][FFT_SIZE];
    const int t = get_local_id(0);
    const int frame = get_global_id(1);

    for (int i = t; i < FFT_SIZE; i += HALF_SIZE) {
        float window = 0.5f - 0.5f * cospi(2.0f * i / FFT_SIZE);
        work[0][i] = (cfloat)(window * signal[frame * hop + i], 0.0f);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int stage = 0; stage < LOG2_SIZE; stage++) {
        const int span = 1 << stage, from = stage & 1;
        int k = t & (span - 1);
        cfloat a = work[from][t];
        cfloat b = cmul(work[from][t + HALF_SIZE], twiddle(-M_PI_F * k / span));
        int dst = ((t - k) << 1) + k;
        work[from ^ 1][dst] = a + b;
        work[from ^ 1][dst + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    cfloat bin = work[LOG2_SIZE & 1][t];
    power[frame * HALF_SIZE + t] = 10.0f * log10(dot(bin, bin) + 1e-3f);
}
