// Link prediction: the Jaccard similarity of vertex pairs, from sorted neighbour lists stored as gaps.
//! size 1<<8 1<<14 1<<21
//! global N
//! out float N zero
//! in int N*2 random 0 N//4
//! in int N//4+1 ramp 24 24
//! in uchar N*6+24 random 1 12
//! tolerance 1e-5
typedef struct {
    __global const uchar *at, *end;
    int vertex;
} Cursor;

bool advance(Cursor *c) {
    if (c->at == c->end) return false;
    c->vertex += *c->at++;
    return true;
}

__kernel void run(__global float *similarity, __global const int2 *pairs, __global const int *offsets,
                  __global const uchar *gaps) {
    size_t i = get_global_id(0);
    int2 pair = pairs[i];
    Cursor a = {gaps + offsets[pair.x], gaps + offsets[pair.x + 1], 0};
    Cursor b = {gaps + offsets[pair.y], gaps + offsets[pair.y + 1], 0};
    int degrees = (int)(a.end - a.at) + (int)(b.end - b.at);

    int common = 0;
    bool more = advance(&a) && advance(&b);
    while (more) {
        if (a.vertex < b.vertex) {
            more = advance(&a);
        } else if (b.vertex < a.vertex) {
            more = advance(&b);
        } else {
            common++;
            more = advance(&a) && advance(&b);
        }
    }
    similarity[i] = degrees ? (float)common / (degrees - common) : 0.0f;
}
