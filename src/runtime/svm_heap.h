#pragma once

#include "runtime/device.h"

#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace runnel {

/// The blocks of shared virtual memory and of unified memory in one context.
class SvmHeap {
public:
  struct Block {
    const std::byte *begin = nullptr;
    size_t size = 0;
    cl_unified_shared_memory_type_intel type = CL_MEM_TYPE_UNKNOWN_INTEL; ///< Which is that of clSVMAlloc's.
    cl_mem_alloc_flags_intel flags = 0;
    Device *device = nullptr;      ///< That it was made for.
    DeviceMemory *space = nullptr; ///< If the host cannot reach it.
    bool is_managed = false;       ///< By that device, which moves its pages.
  };

  /// The block starts in the allocation.
  void add(std::unique_ptr<Allocation> allocation, const Block &block);
  /// Hands over the memory of the block that starts at the pointer, or null.
  std::unique_ptr<Allocation> remove(const void *pointer);
  /// The block that holds the byte.
  std::optional<Block> find(const void *pointer) const;
  std::vector<Block> blocks() const;
  /// The size of the largest block that has not been freed.
  size_t largest() const { return largest_.load(std::memory_order_relaxed); }

private:
  struct Entry {
    std::unique_ptr<Allocation> allocation;
    Block block;
  };
  mutable std::mutex mutex_;
  std::map<const std::byte *, Entry> blocks_;
  std::multiset<size_t> sizes_;
  std::atomic<size_t> largest_{0};
};

} // namespace runnel
