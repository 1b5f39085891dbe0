#include "devices/cpu/host_memory.h"

#include "devices/cpu/clearing.h"
#include "devices/cpu/debug/buffer_heap.h"
#include "devices/cpu/debug/crash_watch.h"
#include "runtime/pages.h"
#include "support/error.h"
#include "support/round_up.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>

namespace runnel::cpu {
namespace {

constexpr size_t page = 4096;
constexpr size_t huge_page = size_t{2} << 20;

/// Kernels written for GPUs often run a little past a buffer's end, which should not corrupt the host's heap.
constexpr size_t slack = 256;

std::byte *aligned(void *pointer, size_t alignment) {
  return reinterpret_cast<std::byte *>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

/// An offset below `span` that differs from one allocation to the next. Kernels walk several buffers in step, and
/// equal offsets would make them fight over cache sets, and make loads wait for unrelated stores.
size_t next_stagger(size_t span, size_t alignment) {
  static constinit std::atomic<size_t> counter{0};
  constexpr size_t step = 5 * page + 9 * memory_alignment;
  return counter.fetch_add(step, std::memory_order_relaxed) % span / alignment * alignment;
}

/// Memory that may have been used before, and then needs clearing.
class HostAllocation : public Allocation {
public:
  std::byte *data() const final { return bytes_.data(); }
  bool is_owed_zeros() const final { return is_owed_.load(std::memory_order_acquire); }

  void settle_zeros(size_t overwritten) final {
    const std::lock_guard lock(settling_);
    if (is_owed_zeros()) clear_together(bytes_.subspan(overwritten));
    is_owed_.store(false, std::memory_order_release);
  }

protected:
  /// What lies just outside the bytes, from `start` on, is cleared at once.
  void place(std::span<std::byte> bytes, std::byte *start, bool is_dirty) {
    bytes_ = bytes;
    is_owed_ = is_dirty;
    if (!is_dirty) return;
    std::fill(bytes.data() - std::min<size_t>(bytes.data() - start, page), bytes.data(), std::byte{});
    std::fill_n(bytes.data() + bytes.size(), slack, std::byte{});
  }

private:
  std::span<std::byte> bytes_;
  std::atomic<bool> is_owed_{false};
  std::mutex settling_;
};

class HeapAllocation final : public HostAllocation {
public:
  HeapAllocation(size_t size, size_t alignment, Contents contents) {
    const bool staggered = size >= 8 * page;
    const size_t boundary = staggered ? std::max(alignment, page) : alignment;
    const size_t offset = staggered ? next_stagger(page, alignment) : 0;
    const size_t whole = boundary + offset + size + slack;
    std::byte *block = reports_crashes() ? static_cast<std::byte *>(buffer_heap::allocate(whole)) : nullptr;
    is_apart_ = block != nullptr;
    if (!block && contents != Contents::Any) block = take_used_block(whole);
    const bool is_dirty = block != nullptr;
    if (!block) block = take_block(whole, contents == Contents::Any ? contents : Contents::Zeros);
    require(block, CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    block_ = {block, whole};
    place({aligned(block, boundary) + offset, size}, block, is_dirty);
  }
  ~HeapAllocation() override {
    is_apart_ ? buffer_heap::release(block_.data(), block_.size()) : give_back_block(block_);
  }

private:
  /// A large one that is in memory already, or null. Fresh pages are zeros, and are best left untouched.
  static std::byte *take_used_block(size_t size) {
    constexpr size_t large = 256 << 10;
    std::byte *block = size >= large ? take_block(size, Contents::Any) : nullptr;
    if (!block || seems_resident({block, size})) return block;
    give_back_block({block, size});
    return nullptr;
  }

  std::span<std::byte> block_;
  bool is_apart_; ///< Whether the block is outside the host's heap.
};

class HugePageAllocation final : public HostAllocation {
public:
  HugePageAllocation(size_t size, size_t alignment, Contents contents) {
    const size_t boundary = std::max(alignment, huge_page), stagger_span = 32 * page;
    pages_ = take_pages(round_up(boundary + stagger_span + size + slack, page), Contents::Any);
    require(!pages_.empty(), CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no room for {} bytes", size);
    std::byte *start = aligned(pages_.data(), boundary);
    madvise(start, stagger_span + size, MADV_HUGEPAGE);
    const std::span<std::byte> bytes(start + next_stagger(stagger_span, alignment), size);
    place(bytes, start, contents != Contents::Any && (seems_resident(bytes) || !discard(pages_)));
  }
  ~HugePageAllocation() override { give_back_pages(pages_); }

private:
  std::span<std::byte> pages_;
};

/// The second keeps arenas apart from buffers' pages, which ask to be huge.
constexpr int arena_flags = MAP_NORESERVE | MAP_STACK;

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

std::unique_ptr<Allocation> allocate_host_memory(size_t size, size_t alignment, Contents contents) {
  std::unique_ptr<Allocation> allocation;
  if (size >= huge_page)
    allocation = std::make_unique<HugePageAllocation>(size, alignment, contents);
  else
    allocation = std::make_unique<HeapAllocation>(size, alignment, contents);
  // The inquiry into a crash runs a group again, and so does not go through the device's stream.
  if (contents != Contents::ZerosWhenUsed || reports_crashes()) allocation->settle_zeros(0);
  return allocation;
}

Arena::Arena(size_t size) {
  // Kernels that were written for GPUs get away there with reading a little outside a local array.
  constexpr size_t margin = 16 * page, largest_kept = size_t{2} << 20;
  const size_t whole = round_up(size + 2 * margin, size_t{1} << 20);
  if (whole > largest_kept) {
    borrowed_ = take_pages(whole, Contents::Any, arena_flags);
  } else if (whole > arena_pages.size) {
    arena_pages.release();
    if (std::byte *pages = map_pages(whole, arena_flags)) arena_pages = {pages, whole};
    release_at_thread_exit();
  }
  std::byte *pages = whole > largest_kept ? borrowed_.data() : arena_pages.data;
  require(pages, CL_OUT_OF_RESOURCES, "there is no room for a group's {} bytes of local and private memory", size);
  data_ = pages + margin;
  // A masked access takes hundreds of cycles if even a lane that is off lies in a page that was never written, as
  // those of `tile[x - 1]` would.
  constexpr size_t reach = 256;
  data_[-1] = data_[size] = data_[size + reach] = std::byte{};
}

Arena::~Arena() {
  if (!borrowed_.empty()) give_back_pages(borrowed_, arena_flags);
}

} // namespace runnel::cpu
