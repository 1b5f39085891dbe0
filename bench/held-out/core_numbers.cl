// One round of k-core decomposition: a vertex lowers its bound to the largest h for which h neighbours have a bound of h or more.
//! size 64 1<<16 1<<22
//! global N
//! group 64
//! out int N zero
//! out int 1 zero
//! in int N+1 ramp 14 14
//! in int N*14+14 random 0 N
//! in int N random 1 24
//! value int N
__kernel void run(__global int *bound_next, __global int *changed, __global const int *first_edge,
                  __global const int *adjacent, __global const int *bound, int num_vertices)
{
    int v = get_global_id(0);
    if (v < num_vertices) {
        int begin = first_edge[v], end = first_edge[v + 1];
        int lo = 0, hi = min(bound[v], end - begin);

        while (lo < hi) {
            int h = (lo + hi + 1) / 2;
            int support = 0;
            for (int e = begin; e < end; e++)
                if (bound[adjacent[e]] >= h)
                    support++;
            if (support >= h)
                lo = h;
            else
                hi = h - 1;
        }

        bound_next[v] = lo;
        if (lo != bound[v])
            atomic_or(changed, 1);
    }
}
