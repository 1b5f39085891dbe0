// Causal attention over a sliding window of 48 tokens, for four heads, with an online softmax.
//! size 32 1<<11 1<<16
//! global N 4
//! group 32 1
//! out float N*128 zero
//! in float N*128 random -1 1
//! in float N*128 random -1 1
//! in float N*128 random -1 1
//! value int N
//! value int 48
//! value float 0.17677669
//! tolerance 1e-4
#define HEAD_DIM 32
#define HEAD_VECS (HEAD_DIM / 4)

kernel void run(global float4 * dst, global const float4 * Q, global const float4 * K, global const float4 * V,
                int n_tokens, int window, float scale) {
    const int token = get_global_id(0);
    const int head  = get_global_id(1);
    if (token >= n_tokens) {
        return;
    }
    const size_t base = (size_t) head * n_tokens * HEAD_VECS;

    float4 q[HEAD_VECS];
    float4 acc[HEAD_VECS];
    for (int d = 0; d < HEAD_VECS; ++d) {
        q[d]   = Q[base + token * HEAD_VECS + d] * scale;
        acc[d] = (float4)(0.0f);
    }

    float running_max = -INFINITY;
    float denominator = 0.0f;
    for (int j = max(0, token - window + 1); j <= token; ++j) {
        global const float4 * k = K + base + j * HEAD_VECS;
        global const float4 * v = V + base + j * HEAD_VECS;

        float score = 0.0f;
        for (int d = 0; d < HEAD_VECS; ++d) {
            score += dot(q[d], k[d]);
        }
        const float new_max = fmax(running_max, score);
        const float rescale = exp(running_max - new_max);
        const float p       = exp(score - new_max);
        for (int d = 0; d < HEAD_VECS; ++d) {
            acc[d] = mad(acc[d], rescale, p * v[d]);
        }
        denominator = denominator * rescale + p;
        running_max = new_max;
    }

    for (int d = 0; d < HEAD_VECS; ++d) {
        dst[base + token * HEAD_VECS + d] = acc[d] / denominator;
    }
}
