//! size 32 512
//! global N N
//! out int N*N zero
//! value int N
//! value int 256
//! tolerance 5e-2
kernel void run(global int *out, int n, int limit)
{
    int px = get_global_id(0), py = get_global_id(1), steps = 0;
    float cx = 3.0f * px / n - 2.0f, cy = 2.4f * py / n - 1.2f, x = 0.0f, y = 0.0f;
    while (steps < limit && x * x + y * y < 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        steps++;
    }
    out[py * n + px] = steps;
}
