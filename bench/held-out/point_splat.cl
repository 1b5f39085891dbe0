// Draws a point cloud as 2x2 splats, keeping the nearest point's depth and intensity in each pixel.
//! size 1<<10 1<<18 1<<23
//! global N
//! out uint 1280*720 zero
//! in int N*4 random -30000 30000
//! value int 1280
//! value int 720
//! value int 900
typedef struct {
    int x, y, z; // millimetres
    int reflectance;
} LidarPoint;

#define CAMERA_DISTANCE 40000
#define FAR_PLANE 65535

kernel void run(volatile global uint* frame, global const LidarPoint* cloud, int width, int height, int focal) {
    const LidarPoint p = cloud[get_global_id(0)];
    const int depth = p.z + CAMERA_DISTANCE;
    if (depth <= 0 || depth >= FAR_PLANE) return;

    const int2 pixel = (int2)(p.x, -p.y) * focal / depth + (int2)(width, height) / 2;
    // Reversed depth goes in the high bits, so that a cleared frame is infinitely far away.
    const uint packed = (uint)(FAR_PLANE - depth) << 8 | (p.reflectance & 0xff);

    for (int dy = 0; dy < 2; dy++) {
        for (int dx = 0; dx < 2; dx++) {
            const int2 q = pixel + (int2)(dx, dy);
            if (q.x >= 0 && q.x < width && q.y >= 0 && q.y < height)
                atomic_max(&frame[q.y * width + q.x], packed);
        }
    }
}
