// Runs each audio channel through three biquad sections and a peak limiter, one block of samples at a time.
//! size 4 1<<11 1<<17
//! global N
//! out float N*512 zero
//! in float N*512 random -1 1
//! in float N*9 random 0.1 0.7
//! in float N*6 random -0.45 0.45
//! value uint 512
//! value float 0.5
//! tolerance 1e-4
#define SECTIONS 3

typedef struct {
    float b0, b1, b2, a1, a2;
    float z1, z2;
} Biquad;

float biquad_tick(Biquad *f, float in)
{
    float out = f->b0 * in + f->z1;
    f->z1 = f->b1 * in - f->a1 * out + f->z2;
    f->z2 = f->b2 * in - f->a2 * out;
    return out;
}

__kernel void run(__global float *output, __global const float *input, __global const float *feedforward,
                  __global const float *feedback, uint frames, float limit)
{
    uint ch = get_global_id(0);
    Biquad eq[SECTIONS];
    for (int s = 0; s < SECTIONS; s++) {
        float3 b = vload3(ch * SECTIONS + s, feedforward);
        float2 a = vload2(ch * SECTIONS + s, feedback);
        eq[s] = (Biquad){b.x, b.y, b.z, a.x, a.y, 0.0f, 0.0f};
    }

    input += ch * frames;
    output += ch * frames;
    float envelope = 0.0f;
    for (uint n = 0; n < frames; n++) {
        float v = input[n];
        for (int s = 0; s < SECTIONS; s++)
            v = biquad_tick(&eq[s], v);
        float level = fabs(v);
        envelope = mix(envelope, level, level > envelope ? 0.4f : 0.002f);
        output[n] = envelope > limit ? v * limit / envelope : v;
    }
}
