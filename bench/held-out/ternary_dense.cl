// A dense layer with weights of -1, 0 or 1 packed four to a byte and 8-bit activations, followed by a scale, a bias and hard swish.
//! size 1 1<<10 1<<16
//! global 96 N
//! group 32 1
//! out float N*96 zero
//! in char N*256 random -127 128
//! in uchar 96*64 random 0 256
//! in float 96 random 0.001 0.004
//! in float 96 random -0.5 0.5
//! value int 256
//! value int 96
//! tolerance 1e-5
static inline int4 unpack_trits(uchar byte)
{
    int4 pair = ((int4)(byte) >> (int4)(0, 2, 4, 6)) & 3;
    return (pair & 1) - (pair >> 1);
}

kernel void run(global float *y, global const char *x, global const uchar *trits,
                global const float *gain, global const float *bias, int fan_in, int fan_out)
{
    const int unit = get_global_id(0);
    const int token = get_global_id(1);

    int4 acc = 0;
    for (int k = 0; k < fan_in / 4; k++)
        acc += convert_int4(vload4(k, x + token * fan_in)) * unpack_trits(trits[k * fan_out + unit]);

    const float z = mad((float)(acc.x + acc.y + acc.z + acc.w), gain[unit], bias[unit]);
    y[token * fan_out + unit] = z * clamp(z + 3.0f, 0.0f, 6.0f) / 6.0f;
}
