// Solves a small kriging system for each map point, factoring it in local memory with one work-item a group.
//! size 4 1536 49152
//! global N
//! group 1
//! out float N*20 zero
//! in float N*40 random -3 3
//! value int 20
//! value float 0.2
//! tolerance 2e-3
#define MAX_WELLS 20

float covariance(float2 a, float2 b)
{
    float h = distance(a, b);
    return (1.0f + h) * exp(-h);
}

__kernel void run(__global float *weights, __global const float2 *offsets, int n, float nugget)
{
    __local float L[MAX_WELLS][MAX_WELLS];
    __local float w[MAX_WELLS];
    int point = get_group_id(0);
    __global const float2 *well = offsets + point * n;

    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++) {
            float s = covariance(well[i], well[j]);
            for (int k = 0; k < j; k++)
                s -= L[i][k] * L[j][k];
            L[i][j] = i == j ? sqrt(s + nugget) : s / L[j][j];
        }
    }
    for (int i = 0; i < n; i++) {
        float s = covariance(well[i], (float2)(0.0f));
        for (int k = 0; k < i; k++)
            s -= L[i][k] * w[k];
        w[i] = s / L[i][i];
    }
    for (int i = n - 1; i >= 0; i--) {
        float s = w[i];
        for (int k = i + 1; k < n; k++)
            s -= L[k][i] * w[k];
        w[i] = s / L[i][i];
        weights[point * n + i] = w[i];
    }
}
