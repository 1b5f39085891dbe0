// Sorts events of a gamma-ray detector array into a singles spectrum and a matrix of prompt pairs. From CUDA.
//! size 1024 1024*50 1024*2400
//! global N/4
//! group 256
//! out uint 1024 zero
//! out uint 1024*1024 zero
//! in uint 6*N random 0 16384
//! in uchar 6*N random 0 64
//! in uchar 6*N random 0 200
//! in uchar N random 1 7
//! in int 64 random 3700 4400
//! in int 64 random -12 12
//! value int N
//! value int 30
#define NBINS    1024
#define MAX_HITS 6

__kernel void run(__global unsigned int* d_singles, __global unsigned int* d_matrix,
                  __global const unsigned int* d_adc, __global const uchar* d_crystal, __global const uchar* d_tdc,
                  __global const uchar* d_fold, __constant int* c_gain, __constant int* c_offset,
                  int nEvents, int gate)
{
    __local unsigned int s_singles[NBINS];
    const int tid = get_local_id(0);

    for (int b = tid; b < NBINS; b += get_local_size(0)) s_singles[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int ev = get_global_id(0); ev < nEvents; ev += get_global_size(0)) {
        int bin[MAX_HITS], when[MAX_HITS];
        int nGood = 0;
        for (int h = 0; h < d_fold[ev]; h++) {
            int k   = ev * MAX_HITS + h;
            int det = d_crystal[k];
            int e   = (((int)d_adc[k] * c_gain[det]) >> 16) + c_offset[det];
            if (e < 20 || e >= NBINS) continue;
            atomic_inc(&s_singles[e]);
            bin[nGood]  = e;
            when[nGood] = d_tdc[k];
            nGood++;
        }
        for (int i = 1; i < nGood; i++)
            for (int j = 0; j < i; j++)
                if ((int)abs(when[i] - when[j]) <= gate)
                    atomic_inc(&d_matrix[max(bin[i], bin[j]) * NBINS + min(bin[i], bin[j])]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int b = tid; b < NBINS; b += get_local_size(0))
        if (s_singles[b]) atomic_add(&d_singles[b], s_singles[b]);
}
