// Sorts each page's visitor ids with Batcher's merge exchange in local memory, and counts the distinct ones.
//! size 10 3600 108000
//! global 128*N
//! group 128
//! out uint 400*N zero
//! out uint N zero
//! in uint 400*N random 1000 2500
//! in int N random 200 401
//! value int 400
//! local 1600
kernel void run(global uint *sorted, global uint *distinct, global const uint *visitors, global const int *lengths,
                int pitch, local uint *ids) {
  local uint total;
  int page = get_group_id(0), tid = get_local_id(0), threads = get_local_size(0);
  int n = lengths[page];

  if (tid == 0) total = 0;
  for (int i = tid; i < n; i += threads) ids[i] = visitors[page * pitch + i];
  barrier(CLK_LOCAL_MEM_FENCE);

  // Knuth's algorithm 5.2.2M, which needs no padding to a power of two.
  int top = 1 << (31 - clz(n - 1));
  for (int p = top; p > 0; p >>= 1) {
    int r = 0, d = p;
    for (int q = top; q >= p; q >>= 1) {
      for (int i = tid; i < n - d; i += threads) {
        if ((i & p) == r) {
          uint a = ids[i], b = ids[i + d];
          ids[i] = min(a, b);
          ids[i + d] = max(a, b);
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      d = q - p;
      r = p;
    }
  }

  uint firsts = 0;
  for (int i = tid; i < n; i += threads) {
    sorted[page * pitch + i] = ids[i];
    firsts += i == 0 || ids[i] != ids[i - 1];
  }
  atomic_add(&total, firsts);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (tid == 0) distinct[page] = total;
}
