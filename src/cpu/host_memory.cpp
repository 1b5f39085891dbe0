#include "cpu/host_memory.h"

#include "cpu/debug/buffer_heap.h"
#include "cpu/debug/crash_watch.h"
#include "runtime/host_resources.h"
#include "runtime/threads.h"
#include "support/error.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

namespace runnel::cpu {
namespace {

constexpr size_t page = 4096;
constexpr size_t huge_page = size_t{2} << 20;

constexpr size_t round_up(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

std::byte *aligned(void *pointer, size_t alignment) {
  return reinterpret_cast<std::byte *>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

/// Returns null on failure.
std::byte *map_pages(size_t size, int flags = 0) {
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte *>(pages);
}

/// An offset below `span` that differs from one allocation to the next. Kernels walk several buffers in step, and
/// equal offsets would make them fight over cache sets, and make loads wait for unrelated stores.
size_t next_stagger(size_t span, size_t alignment) {
  static constinit std::atomic<size_t> counter{0};
  constexpr size_t step = 5 * page + 9 * memory_alignment;
  return counter.fetch_add(step, std::memory_order_relaxed) % span / alignment * alignment;
}

class HeapAllocation final : public Allocation {
public:
  HeapAllocation(size_t size, size_t alignment) {
    const bool staggered = size >= 8 * page;
    const size_t boundary = staggered ? std::max(alignment, page) : alignment;
    const size_t offset = staggered ? next_stagger(page, alignment) : 0;
    // Kernels written for GPUs often run a little past a buffer's end, which should not corrupt the host's heap.
    constexpr size_t slack = 256;
    const size_t whole = boundary + offset + size + slack;
    block_ = reports_crashes() ? buffer_heap::allocate(whole) : nullptr;
    if (block_)
      size_apart_ = whole;
    else
      block_ = std::malloc(whole);
    require(block_, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    data_ = aligned(block_, boundary) + offset;
  }
  ~HeapAllocation() override { size_apart_ ? buffer_heap::release(block_, size_apart_) : std::free(block_); }
  std::byte *data() const override { return data_; }

private:
  void *block_;
  size_t size_apart_ = 0; ///< Of a block that is not in the host's heap.
  std::byte *data_;
};

/// Keeps the pages of large objects that have been released. Pipelines make and drop such objects at every step, and
/// having the system zero fresh pages takes as long as a simple kernel does. The system may still take them back.
class PageRecycler {
public:
  /// At least `size` bytes, or none if there is no room.
  std::span<std::byte> take(size_t size) {
    const std::lock_guard lock(mutex_);
    const auto fits = [&](auto pages) { return pages.size() >= size && pages.size() <= size + size / 4; };
    if (const auto found = std::ranges::find_if(kept_, fits); found != kept_.end()) return std::exchange(*found, {});
    std::byte *fresh = map_pages(size);
    if (!fresh) {
      trim_to(0);
      fresh = map_pages(size);
    }
    return {fresh, fresh ? size : 0};
  }

  void give_back(std::span<std::byte> pages) {
    if (pages.size() > budget_ || madvise(pages.data(), pages.size(), MADV_FREE) != 0) return unmap(pages);
    const std::lock_guard lock(mutex_);
    trim_to(budget_ - pages.size());
    const auto gap = std::find_if(kept_.begin(), kept_.end() - 1, [](auto slot) { return slot.empty(); });
    unmap(std::exchange(*gap, pages));
    std::rotate(kept_.begin(), gap, gap + 1);
  }

private:
  static void unmap(std::span<std::byte> pages) {
    if (!pages.empty()) munmap(pages.data(), pages.size());
  }
  void trim_to(size_t bytes) {
    for (size_t total = 0; std::span<std::byte> &pages : kept_) {
      total += pages.size();
      if (total > bytes) unmap(std::exchange(pages, {}));
    }
  }

  const size_t budget_ = std::min<size_t>(memory_bytes() / 16, size_t{2} << 30);
  std::mutex mutex_;
  std::array<std::span<std::byte>, 8> kept_; ///< The newest first.
};

class HugePageAllocation final : public Allocation {
public:
  HugePageAllocation(size_t size, size_t alignment) {
    const size_t boundary = std::max(alignment, huge_page), stagger_span = 32 * page;
    pages_ = per_process<PageRecycler>().take(round_up(boundary + stagger_span + size, page));
    require(!pages_.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    std::byte *start = aligned(pages_.data(), boundary);
    madvise(start, stagger_span + size, MADV_HUGEPAGE);
    data_ = start + next_stagger(stagger_span, alignment);
  }
  ~HugePageAllocation() override { per_process<PageRecycler>().give_back(pages_); }
  std::byte *data() const override { return data_; }

private:
  std::span<std::byte> pages_;
  std::byte *data_;
};

/// Has no destructor, so that it still works in the host's static destructors. A pthread key frees it instead.
struct ArenaPages {
  std::byte *data;
  size_t size;

  void release() {
    if (data) munmap(data, size);
    *this = {};
  }
};
constinit thread_local ArenaPages arena_pages{};

void release_at_thread_exit() {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, [](void *) { arena_pages.release(); }) == 0;
  if (has_key) pthread_setspecific(key, &arena_pages);
}

} // namespace

std::unique_ptr<Allocation> allocate_host_memory(size_t size, size_t alignment) {
  if (size >= huge_page) return std::make_unique<HugePageAllocation>(size, alignment);
  return std::make_unique<HeapAllocation>(size, alignment);
}

Arena::Arena(size_t size) {
  // Kernels that were written for GPUs get away there with reading a little outside a local array.
  constexpr size_t margin = 16 * page;
  if (size + 2 * margin > arena_pages.size) {
    arena_pages.release();
    const size_t generous = round_up(size + 2 * margin, size_t{1} << 20);
    std::byte *pages = map_pages(generous, MAP_NORESERVE);
    require(pages, CL_OUT_OF_RESOURCES, "there is no room for a group's {} bytes of local and private memory", size);
    arena_pages = {pages, generous};
    release_at_thread_exit();
  }
  data_ = arena_pages.data + margin;
}

Arena::~Arena() {
  constexpr size_t largest_kept = size_t{64} << 20;
  if (arena_pages.size > largest_kept) arena_pages.release();
}

} // namespace runnel::cpu
