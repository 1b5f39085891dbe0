// One round of community detection: each vertex pulls its neighbours' labels and takes the heaviest.
//! size 1<<9 1<<16 1<<20
//! global N
//! group 128
//! launches 2
//! out int N zero
//! out uint 1 zero
//! in int N+1 ramp 12 12
//! in int N*12+12 random 0 N
//! in int N*12+12 random 1 100
//! in int N random 0 40
//! value int N
#define MAX_LABELS 32

__kernel void run(__global int *next_label, __global uint *num_changed,
                  __global const int *row_ptr, __global const int *col_idx, __global const int *weight,
                  __global const int *label, const int num_vertices)
{
    int v = get_global_id(0);
    if (v >= num_vertices)
        return;

    int seen[MAX_LABELS], votes[MAX_LABELS];
    int count = 0;
    for (int e = row_ptr[v]; e < row_ptr[v + 1]; e++) {
        int u = col_idx[e];
        if (u == v)
            continue;
        int l = label[u];
        int slot = 0;
        while (slot < count && seen[slot] != l)
            slot++;
        if (slot < count) {
            votes[slot] += weight[e];
        } else if (count < MAX_LABELS) {
            seen[count] = l;
            votes[count++] = weight[e];
        }
    }

    int best = label[v], best_votes = 0;
    for (int i = 0; i < count; i++) {
        if (votes[i] > best_votes || (votes[i] == best_votes && seen[i] < best)) {
            best = seen[i];
            best_votes = votes[i];
        }
    }
    next_label[v] = best;
    if (best != label[v])
        atomic_inc(num_changed);
}
