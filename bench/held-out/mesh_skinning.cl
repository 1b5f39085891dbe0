// Poses a mesh: each vertex and its normal are moved by a weighted blend of four bone matrices.
//! size 256 1<<17 1<<21
//! global N
//! group 64
//! launches 4
//! out float N*6 zero
//! in float N*6 random -1 1
//! in uchar N*4 random 0 96
//! in float N*4 random 0.01 1
//! in float 96*12 random -1 1
//! value uint N
//! tolerance 1e-4
typedef struct { float4 r0, r1, r2; } Affine;

void addBone(Affine *m, __global const Affine *bone, float weight)
{
    m->r0 += bone->r0 * weight;
    m->r1 += bone->r1 * weight;
    m->r2 += bone->r2 * weight;
}

float3 transform(Affine m, float4 v)
{
    return (float3)(dot(m.r0, v), dot(m.r1, v), dot(m.r2, v));
}

__kernel void run(__global float *posed, __global const float *bindPose, __global const uchar4 *joints,
                  __global const float4 *weights, __global const Affine *bones, uint vertexCount)
{
    uint v = get_global_id(0);
    if (v < vertexCount)
    {
        uchar4 j = joints[v];
        float4 w = weights[v];
        w /= w.x + w.y + w.z + w.w;

        Affine m = {(float4)(0.0f), (float4)(0.0f), (float4)(0.0f)};
        addBone(&m, &bones[j.x], w.x);
        addBone(&m, &bones[j.y], w.y);
        addBone(&m, &bones[j.z], w.z);
        addBone(&m, &bones[j.w], w.w);

        float3 position = vload3(2 * v, bindPose);
        float3 normal = vload3(2 * v + 1, bindPose);
        vstore3(transform(m, (float4)(position, 1.0f)), 2 * v, posed);
        vstore3(normalize(transform(m, (float4)(normal, 0.0f))), 2 * v + 1, posed);
    }
}
