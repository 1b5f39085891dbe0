// Bins airborne laser returns into a ground grid, keeping each cell's lowest and highest return and a count by class.
//! size 16 512 4096
//! global N*N
//! out int N*N//16 random 100000 100001
//! out int N*N//16 zero
//! out uint N*N//16*3 zero
//! in int N*N random -20 N*25+20
//! in int N*N ramp 25/N 300
//! in float N*N random 2 45
//! in uchar N*N random 0 8
//! value int N//4
//! value int 100
enum { GROUND, PLANT, OTHER, CLASSES };
#define NOISE 7

__kernel void run(__global int* lowest, __global int* highest, __global uint* counts,
                  __global const int* east_cm, __global const int* north_cm, __global const float* height_m,
                  __global const uchar* label, int side, int cell_cm)
{
    int id = get_global_id(0);
    int e = east_cm[id], n = north_cm[id];
    if (label[id] == NOISE || e < 0 || n < 0) return;

    int col = e / cell_cm, row = n / cell_cm;
    if (col >= side || row >= side) return;

    int cell = row * side + col;
    int mm = convert_int_rte(height_m[id] * 1000.0f);
    atomic_min(&lowest[cell], mm);
    atomic_max(&highest[cell], mm);

    int kind;
    switch (label[id]) {
    case 2: kind = GROUND; break;
    case 3: case 4: case 5: kind = PLANT; break;
    default: kind = OTHER;
    }
    atomic_inc(&counts[cell * CLASSES + kind]);
}
