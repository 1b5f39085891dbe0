// Each node hears eight time servers, and finds the range of offsets that most of their error bars cover.
// The sixteen end points are ordered by an odd-even merge network.
//! size 256 330000 9900000
//! global N
//! out int 2*N zero
//! out uchar N zero
//! in int 8*N random 95000 105000
//! in uchar 8*N random 10 250
#define ORDER(a, b) do { int lo = min(p[a], p[b]); p[b] = max(p[a], p[b]); p[a] = lo; } while (0)

#define SORT4(o) ORDER(o, o + 1); ORDER(o + 2, o + 3); ORDER(o, o + 2); ORDER(o + 1, o + 3); ORDER(o + 1, o + 2)

// Merges two sorted runs of four, whose elements are s apart.
#define MERGE8(o, s)                                                                                \
    ORDER(o, o + 4 * s); ORDER(o + s, o + 5 * s); ORDER(o + 2 * s, o + 6 * s);                      \
    ORDER(o + 3 * s, o + 7 * s); ORDER(o + 2 * s, o + 4 * s); ORDER(o + 3 * s, o + 5 * s);          \
    ORDER(o + s, o + 2 * s); ORDER(o + 3 * s, o + 4 * s); ORDER(o + 5 * s, o + 6 * s)

void sort16(int *p)
{
    SORT4(0); SORT4(4); SORT4(8); SORT4(12);
    MERGE8(0, 1); MERGE8(8, 1);
    MERGE8(0, 2); MERGE8(1, 2);
    for (int i = 1; i < 15; i += 2)
        ORDER(i, i + 1);
}

kernel void run(global int2 *agreed, global uchar *supporters, global const int *offset_us,
                global const uchar *error_class)
{
    size_t node = get_global_id(0);
    int point[16];

    // The low bit marks the end of a range, so that starts come first in a tie.
    for (int s = 0; s < 8; s++) {
        int centre = offset_us[8 * node + s], error = 16 * error_class[8 * node + s];
        point[2 * s] = 2 * (centre - error);
        point[2 * s + 1] = 2 * (centre + error) + 1;
    }
    sort16(point);

    int open = 0, best = 0;
    int2 range = 0;
    for (int i = 0; i < 15; i++) {
        open += (point[i] & 1) ? -1 : 1;
        if (open > best) {
            best = open;
            range = (int2)(point[i] / 2, point[i + 1] / 2);
        }
    }
    agreed[node] = range;
    supporters[node] = best;
}
