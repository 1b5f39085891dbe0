// Folds a low-rank adapter into a layer's int8 weights: W' = scale[row] * Wq + (alpha / rank) * B A.
//! size 160 1600 9600
//! global N//4 N//2
//! out float N*N zero
//! in char N*N random -127 128
//! in float N random 0.001 0.01
//! in float N*48 random -0.3 0.3
//! in float 48*N random -0.3 0.3
//! value int N
//! value int 48
//! value float 16
//! tolerance 1e-5
// Each work-item computes two rows by four columns.
__kernel void run(__global float *merged, __global const char *Wq, __global const float *scale,
                  __global const float *B, __global const float *A, const int cols, const int rank, const float alpha) {
    const int col = get_global_id(0) * 4;
    const int row = get_global_id(1) * 2;

    float4 acc0 = (float4)(0.0f), acc1 = (float4)(0.0f);
    for (int r = 0; r < rank; ++r) {
        const float4 a = vload4(0, A + r * cols + col);
        acc0 = mad((float4)(B[row * rank + r]), a, acc0);
        acc1 = mad((float4)(B[(row + 1) * rank + r]), a, acc1);
    }

    const float s = alpha / rank;
    const int at = row * cols + col;
    vstore4(convert_float4(vload4(0, Wq + at)) * scale[row] + s * acc0, 0, merged + at);
    vstore4(convert_float4(vload4(0, Wq + at + cols)) * scale[row + 1] + s * acc1, 0, merged + at + cols);
}
