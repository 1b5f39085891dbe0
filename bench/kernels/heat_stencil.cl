// Five points, with the edges clamped by index arithmetic.
//! size 256 1024
//! global N N
//! out float N*N zero
//! in float N*N random 0 1
//! value int N
//! tolerance 1e-5
kernel void run(global float *next, global const float *t, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    int left = max(x - 1, 0), right = min(x + 1, n - 1);
    int up = max(y - 1, 0), down = min(y + 1, n - 1);
    float here = t[y * n + x];
    float around = t[y * n + left] + t[y * n + right] + t[up * n + x] + t[down * n + x];
    next[y * n + x] = here + 0.2f * (around - 4.0f * here);
}
