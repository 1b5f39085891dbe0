// Runs each channel's block of audio through its own four-band equaliser and records the peak level.
//! size 32 1<<13 1<<16
//! global N
//! group 32
//! out float N*384 zero
//! out float N zero
//! in float N*384 random -1 1
//! in float N*20 random -0.45 0.45
//! value uint 384
//! tolerance 1e-4
#define BANDS 4

typedef struct { float b0, b1, b2, a1, a2; } Coeffs;
typedef struct { float z1, z2; } State;

static inline float tick(const Coeffs *c, State *s, float in) {
    float out = c->b0 * in + s->z1;
    s->z1 = c->b1 * in - c->a1 * out + s->z2;
    s->z2 = c->b2 * in - c->a2 * out;
    return out;
}

kernel void run(global float *output, global float *peaks, global const float *input,
                global const Coeffs *settings, uint frames) {
    uint channel = get_global_id(0);
    Coeffs eq[BANDS];
    State state[BANDS];
    for (int b = 0; b < BANDS; ++b) {
        eq[b] = settings[channel * BANDS + b];
        state[b].z1 = state[b].z2 = 0.0f;
    }

    float peak = 0.0f;
    for (uint t = 0; t < frames; ++t) {
        float sample = input[channel * frames + t];
        for (int b = 0; b < BANDS; ++b)
            sample += tick(&eq[b], &state[b], sample);
        output[channel * frames + t] = sample;
        peak = fmax(peak, fabs(sample));
    }
    peaks[channel] = peak;
}
