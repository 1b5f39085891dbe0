// Scores each sample with 48 boosted decision trees, whose branches may end early, and applies a sigmoid.
//! size 128 1<<12 1<<19
//! global N
//! group 128
//! out float N zero
//! in float N*28 random 0 1
//! in int 48*511 random -3 28
//! in float 48*511 random 0.1 0.9
//! in float 48*511 random -0.3 0.3
//! value int 48
//! value int 28
//! tolerance 1e-5
#define MAX_DEPTH 8
#define NODES_PER_TREE ((2 << MAX_DEPTH) - 1)

int findLeaf(__global const int* splitFeature, __global const float* splitValue, __global const float* sample)
{
    int node = 0;
    for (int depth = 0; depth < MAX_DEPTH; depth++)
    {
        const int feature = splitFeature[node];
        if (feature < 0)
            break;
        node = 2 * node + (sample[feature] < splitValue[node] ? 1 : 2);
    }
    return node;
}

__kernel void run(__global float* probability, __global const float* samples, __global const int* splitFeature,
                  __global const float* splitValue, __global const float* leafValue, int numTrees, int numFeatures)
{
    const size_t i = get_global_id(0);
    float margin = 0.0f;
    for (int tree = 0; tree < numTrees; tree++)
    {
        const int root = tree * NODES_PER_TREE;
        margin += leafValue[root + findLeaf(splitFeature + root, splitValue + root, samples + i * numFeatures)];
    }
    probability[i] = 1.0f / (1.0f + exp(-margin));
}
