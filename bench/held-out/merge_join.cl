// Joins two sorted key columns and sums the products of matching rows, one partition to a group of one work-item.
//! size 1<<12 1<<21 1<<24
//! global N//1024
//! group 1
//! out ulong N//1024 zero
//! in uint N ramp 3 3
//! in uint N random 1 1000
//! in uint 3*N//4 ramp 4 4
//! in uint 3*N//4 random 1 1000
//! value uint N
//! value uint 3*N//4
typedef uint key_type;

static size_t lower_bound(global const key_type *keys, size_t count, key_type key) {
  size_t first = 0;
  while (count > 0) {
    size_t step = count / 2;
    if (keys[first + step] < key) {
      first += step + 1;
      count -= step + 1;
    } else {
      count = step;
    }
  }
  return first;
}

kernel void run(global ulong *totals, global const key_type *left_keys, global const uint *left_values,
                global const key_type *right_keys, global const uint *right_values, uint left_rows, uint right_rows) {
  const size_t share = (left_rows + get_global_size(0) - 1) / get_global_size(0);
  size_t l = get_global_id(0) * share;
  const size_t end = min(l + share, (size_t)left_rows);

  ulong total = 0;
  size_t r = l < end ? lower_bound(right_keys, right_rows, left_keys[l]) : right_rows;
  while (l < end && r < right_rows) {
    if (left_keys[l] < right_keys[r])
      ++l;
    else if (right_keys[r] < left_keys[l])
      ++r;
    else
      total += (ulong)left_values[l++] * right_values[r++];
  }
  totals[get_global_id(0)] = total;
}
