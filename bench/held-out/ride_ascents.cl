// For each point of a bicycle ride, the height gained in the current climb: a segmented scan in shared memory.
//! size 2 240 10800
//! global 256*N
//! group 256
//! out int 2000*N zero
//! out int N zero
//! in int 2000*N random -12 90
//! local 256*4
//! local 256*4
//! value int 2000
__kernel void run(__global int *g_gained, __global int *g_biggest, __global const int *g_rise,
                  __local int *s_sum, __local int *s_head, const int points)
{
    const int tid = get_local_id(0), nthreads = get_local_size(0);
    const int ride = get_group_id(0);
    int carry = 0, biggest = 0;

    for (int chunk = 0; chunk < points; chunk += nthreads) {
        const int i = chunk + tid;
        const int rise = i < points ? g_rise[ride * points + i] : 0;
        int head = rise < 0;  // A descent ends the climb.
        int sum = head ? 0 : rise;
        s_sum[tid] = sum;
        s_head[tid] = head;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int offset = 1; offset < nthreads; offset <<= 1) {
            if (tid >= offset && !head) {
                sum += s_sum[tid - offset];
                head = s_head[tid - offset];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            s_sum[tid] = sum;
            s_head[tid] = head;
            barrier(CLK_LOCAL_MEM_FENCE);
        }

        if (!head) sum += carry;
        if (i < points) g_gained[ride * points + i] = sum;
        biggest = max(biggest, sum);
        carry = s_sum[nthreads - 1] + (s_head[nthreads - 1] ? 0 : carry);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    s_sum[tid] = biggest;
    for (int stride = nthreads / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < stride) s_sum[tid] = max(s_sum[tid], s_sum[tid + stride]);
    }
    if (tid == 0) g_biggest[ride] = s_sum[0];
}
