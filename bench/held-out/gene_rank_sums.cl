// A rank-sum test for each gene: a block sorts its 256 samples by odd-even merging, then adds the treated ranks.
//! size 2 480 21600
//! global 128*N
//! group 128
//! out int N zero
//! out float N zero
//! in float 256*N random 0 16
//! in uchar 256 random 0 2
#define SAMPLES 256

inline void compareSwap(__local float *key, __local int *tag, uint a, uint b)
{
    float ka = key[a], kb = key[b];
    if (ka > kb) {
        key[a] = kb;
        key[b] = ka;
        int t  = tag[a];
        tag[a] = tag[b];
        tag[b] = t;
    }
}

__kernel __attribute__((reqd_work_group_size(SAMPLES / 2, 1, 1)))
void run(__global int *rankSum, __global float *quartileGap, __global const float *expression,
         __global const uchar *treated)
{
    __local float sKey[SAMPLES];
    __local int   sTag[SAMPLES];
    const uint tx = get_local_id(0), gene = get_group_id(0);

    for (uint i = tx; i < SAMPLES; i += SAMPLES / 2) {
        sKey[i] = expression[gene * SAMPLES + i];
        sTag[i] = treated[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint len = 1; len < SAMPLES; len *= 2) {
        const uint base = (tx / len) * 2 * len, lane = tx % len;
        compareSwap(sKey, sTag, base + lane, base + lane + len);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint gap = len / 2; gap > 0; gap /= 2) {
            uint a = gap + (lane / gap) * 2 * gap + lane % gap;
            if (a + gap < 2 * len) compareSwap(sKey, sTag, base + a, base + a + gap);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    sTag[tx] = sTag[tx] * (tx + 1) + sTag[tx + SAMPLES / 2] * (tx + SAMPLES / 2 + 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint s = SAMPLES / 4; s > 0; s >>= 1) {
        if (tx < s) sTag[tx] += sTag[tx + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tx == 0) {
        rankSum[gene]     = sTag[0];
        quartileGap[gene] = sKey[3 * SAMPLES / 4] - sKey[SAMPLES / 4];
    }
}
