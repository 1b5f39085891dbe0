// Each work-item reads its own row of an array of structs.
//! size 512 1<<16
//! global N
//! out int N zero
//! in float 8*N random 0 1
//! in float 8*32 random 0 1
//! value int 32
//! value int 8
//! tolerance 1e-2
kernel void run(global int *label, global const float *point, global const float *centre,
                int centres, int features)
{
    int i = get_global_id(0), best = 0;
    float least = INFINITY;
    for (int c = 0; c < centres; c++) {
        float squared = 0.0f;
        for (int f = 0; f < features; f++) {
            float d = point[i * features + f] - centre[c * features + f];
            squared += d * d;
        }
        if (squared < least) {
            least = squared;
            best = c;
        }
    }
    label[i] = best;
}
