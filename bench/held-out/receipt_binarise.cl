// Turns a grey scan into black and white, by the mean and contrast of a 7 by 7 window.
//! size 16 256 8192
//! global 1024 N
//! group 16 16
//! out uchar 1024*N zero
//! in uchar 1024*N random 0 256
//! value int 1024
//! value int N
#define RADIUS 3
#define AREA ((2 * RADIUS + 1) * (2 * RADIUS + 1))

__kernel void run(__global uchar *dst, __global const uchar *src, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    int sum = 0;
    uchar darkest = 255, lightest = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++) {
        int row = clamp(y + dy, 0, height - 1);
        for (int dx = -RADIUS; dx <= RADIUS; dx++) {
            uchar p = src[row * width + clamp(x + dx, 0, width - 1)];
            sum += p;
            darkest = min(darkest, p);
            lightest = max(lightest, p);
        }
    }
    int contrast = lightest - darkest;
    int threshold = sum / AREA * (768 + contrast) / 1024;
    dst[y * width + x] = contrast > 20 && src[y * width + x] < threshold ? 0 : 255;
}
