//! size 256 8192
//! global N
//! group 64
//! out float 2*N zero
//! in float N random 0 1
//! in float 512 random 0 8
//! value int 256
//! tolerance 1e-3
kernel void run(global float2 *out, global const float *position, constant float2 *wave, int waves)
{
    int i = get_global_id(0);
    float2 sum = 0.0f;
    for (int k = 0; k < waves; k++) {
        float phase = 2.0f * M_PI_F * wave[k].x * position[i];
        sum += wave[k].y * (float2)(cos(phase), sin(phase));
    }
    out[i] = sum;
}
