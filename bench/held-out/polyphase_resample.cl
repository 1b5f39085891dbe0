// Resamples stereo sound from 44.1 to 48 kHz with a polyphase filter of 32 taps.
//! size 1<<9 1<<19 1<<23
//! global N
//! out float N*2 zero
//! in float N*147//160*2 random -1 1
//! in float 160*32 random -0.1 0.1
//! value int N*147//160
//! value int 160
//! value int 147
//! value int 32
//! tolerance 1e-4
__kernel void run(__global float2 *out, __global const float2 *in, __global const float *bank,
                  const int in_frames, const int interpolation, const int decimation, const int ntaps)
{
	const long n = get_global_id(0);
	const long tick = n * decimation;
	const int centre = (int)(tick / interpolation);
	__global const float *taps = bank + (tick % interpolation) * ntaps;

	float2 acc = (float2)(0.0f, 0.0f);
	for (int k = 0; k < ntaps; k++) {
		const int src = centre + ntaps / 2 - k;
		if (src >= 0 && src < in_frames)
			acc += taps[k] * in[src];
	}
	out[n] = clamp(acc, -1.0f, 1.0f);
}
