#include "runtime/svm_heap.h"

namespace runnel {

void SvmHeap::add(std::unique_ptr<Allocation> allocation, const Block &block) {
  const std::lock_guard lock(mutex_);
  sizes_.insert(block.size);
  blocks_.emplace(block.begin, Entry{std::move(allocation), block});
  largest_ = *sizes_.rbegin();
}

std::unique_ptr<Allocation> SvmHeap::remove(const void *pointer) {
  const std::lock_guard lock(mutex_);
  const auto block = blocks_.extract(static_cast<const std::byte *>(pointer));
  if (!block) return nullptr;
  sizes_.erase(sizes_.find(block.mapped().block.size));
  largest_ = sizes_.empty() ? 0 : *sizes_.rbegin();
  return std::move(block.mapped().allocation);
}

std::vector<SvmHeap::Block> SvmHeap::blocks() const {
  const std::lock_guard lock(mutex_);
  std::vector<Block> list;
  list.reserve(blocks_.size());
  for (const auto &[begin, entry] : blocks_) list.push_back(entry.block);
  return list;
}

std::optional<SvmHeap::Block> SvmHeap::find(const void *pointer) const {
  const auto *byte = static_cast<const std::byte *>(pointer);
  const std::lock_guard lock(mutex_);
  const auto after = blocks_.upper_bound(byte);
  if (after == blocks_.begin()) return std::nullopt;
  const auto &[begin, entry] = *std::prev(after);
  if (byte >= begin + entry.block.size) return std::nullopt;
  return entry.block;
}

} // namespace runnel
