// Picks each user's ten best-scoring items out of 200 with a small heap, and lists them best first.
//! size 64 1<<12 1<<18
//! global N
//! out int N*10 zero
//! in float N*200 random -8 8
//! value int 200
//! value int N
#define K 10

typedef struct { float score; int item; } entry_t;

void sift_down(entry_t *heap, int size, entry_t e) {
  int hole = 0;
  for (int child = 1; child < size; child = 2 * hole + 1) {
    if (child + 1 < size && heap[child + 1].score < heap[child].score) ++child;
    if (e.score <= heap[child].score) break;
    heap[hole] = heap[child];
    hole = child;
  }
  heap[hole] = e;
}

__kernel void run(__global int *top_items, __global const float *scores, int num_items, int num_users) {
  const int user = get_global_id(0);
  if (user >= num_users) return;
  scores += (size_t)user * num_items;

  entry_t heap[K];
  for (int i = 0; i < K; ++i) {
    heap[i].score = -FLT_MAX;
    heap[i].item = -1;
  }
  for (int i = 0; i < num_items; ++i) {
    const entry_t e = {scores[i], i};
    if (e.score > heap[0].score) sift_down(heap, K, e);
  }
  for (int size = K - 1; size >= 0; --size) {
    top_items[user * K + size] = heap[0].item;
    sift_down(heap, size, heap[size]);
  }
}
