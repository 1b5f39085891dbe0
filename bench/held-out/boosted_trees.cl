// Class probabilities from an ensemble of decision trees whose leaves lie at different depths.
//! size 1<<8 1<<13 1<<21
//! global N
//! out float N zero
//! in float 28*N random 0 1
//! in int 64*511 random -3 28
//! in float 64*511 random 0.1 0.9
//! in float 64*511 random -0.3 0.3
//! value int 64
//! value int 28
//! tolerance 1e-4
#define NODES_PER_TREE 511
#define FIRST_BOTTOM_NODE 255

__kernel void run(__global float *probability, __global const float *samples, __global const int *split_feature,
                  __global const float *threshold, __global const float *leaf_value, const int num_trees,
                  const int num_features) {
  const size_t sample = get_global_id(0);
  __global const float *features = &samples[sample * num_features];

  float margin = 0.0f;
  for (int tree = 0; tree < num_trees; ++tree) {
    const int root = tree * NODES_PER_TREE;
    int node = 0;
    while (node < FIRST_BOTTOM_NODE) {
      const int feature = split_feature[root + node];
      if (feature < 0) break;
      node = features[feature] <= threshold[root + node] ? 2 * node + 1 : 2 * node + 2;
    }
    margin += leaf_value[root + node];
  }
  probability[sample] = 1.0f / (1.0f + exp(-margin));
}
