#include "runtime/object.h"

namespace runnel {

bool Counted::try_retain() {
  uint64_t counts = counts_.load(std::memory_order_relaxed);
  while (counts != 0)
    if (counts_.compare_exchange_weak(counts, counts + 1, std::memory_order_relaxed)) return true;
  return false;
}

bool Counted::release_for_user() {
  uint64_t counts = counts_.load(std::memory_order_relaxed);
  do {
    if (counts < user_unit) return false;
  } while (!counts_.compare_exchange_weak(counts, counts - user_unit, std::memory_order_acq_rel));
  if (counts == user_unit) destroy();
  return true;
}

} // namespace runnel
