#include "runtime/svm_heap.h"

namespace runnel {

void *SvmHeap::add(std::unique_ptr<Allocation> allocation, size_t size) {
  std::byte *begin = allocation->data();
  const std::lock_guard lock(mutex_);
  blocks_.emplace(begin, Entry{std::move(allocation), size});
  largest_ = std::max(largest(), size);
  return begin;
}

bool SvmHeap::free(const void *pointer) {
  const std::lock_guard lock(mutex_);
  return blocks_.erase(static_cast<const std::byte *>(pointer)) != 0;
}

std::optional<SvmHeap::Block> SvmHeap::find(const void *pointer) const {
  const auto *byte = static_cast<const std::byte *>(pointer);
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound(byte);
  if (after == blocks_.begin()) return std::nullopt;
  const auto &[begin, entry] = *std::prev(after);
  if (byte >= begin + entry.size) return std::nullopt;
  return Block{begin, entry.size};
}

} // namespace runnel
