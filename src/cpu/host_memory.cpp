#include "cpu/host_memory.h"

#include "support/error.h"

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>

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
    block_ = std::malloc(boundary + offset + size);
    require(block_, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    data_ = aligned(block_, boundary) + offset;
  }
  ~HeapAllocation() override { std::free(block_); }
  std::byte *data() const override { return data_; }

private:
  void *block_;
  std::byte *data_;
};

class HugePageAllocation final : public Allocation {
public:
  HugePageAllocation(size_t size, size_t alignment) {
    const size_t boundary = std::max(alignment, huge_page), offset = next_stagger(32 * page, alignment);
    mapped_size_ = round_up(boundary + offset + size, page);
    mapped_ = map_pages(mapped_size_);
    require(mapped_, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    std::byte *start = aligned(mapped_, boundary);
    madvise(start, offset + size, MADV_HUGEPAGE);
    data_ = start + offset;
  }
  ~HugePageAllocation() override { munmap(mapped_, mapped_size_); }
  std::byte *data() const override { return data_; }

private:
  std::byte *mapped_;
  size_t mapped_size_;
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
  if (size >= arena_pages.size) {
    arena_pages.release();
    const size_t generous = round_up(size + 1, size_t{1} << 20);
    std::byte *pages = map_pages(generous, MAP_NORESERVE);
    require(pages, CL_OUT_OF_RESOURCES, "there is no room for a group's {} bytes of local and private memory", size);
    arena_pages = {pages, generous};
    release_at_thread_exit();
  }
  data_ = arena_pages.data;
}

Arena::~Arena() {
  constexpr size_t largest_kept = size_t{64} << 20;
  if (arena_pages.size > largest_kept) arena_pages.release();
}

} // namespace runnel::cpu
