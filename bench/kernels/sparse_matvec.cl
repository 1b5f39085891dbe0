// Rows of uneven length and gathered columns.
//! size 1<<12 1<<17
//! global N
//! out float N zero
//! in int N+1 ramp 16 15
//! in int 16*N+16 random 0 N
//! in float 16*N+16 random 0 1
//! in float N random 0 1
//! tolerance 1e-5
kernel void run(global float *y, global const int *row_start, global const int *column,
                global const float *value, global const float *x)
{
    int row = get_global_id(0);
    float sum = 0.0f;
    for (int k = row_start[row]; k < row_start[row + 1]; k++)
        sum += value[k] * x[column[k]];
    y[row] = sum;
}
