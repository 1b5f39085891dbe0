#include "runtime/pages.h"

#include "runtime/host_resources.h"
#include "runtime/threads.h"
#include "support/system.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <thread>
#include <utility>

namespace runnel {
namespace {

using Clock = std::chrono::steady_clock;

/// Clearing pages that are in memory is quicker than having them supplied again. Others are best left untouched.
void clear(std::span<std::byte> pages) {
  if (seems_resident(pages) || !discard(pages)) std::memset(pages.data(), 0, pages.size());
}

/// Keeps released pages, and has a thread return them when they have not been wanted for a while.
class Recycler {
public:
  /// Empty if none fit.
  std::span<std::byte> reuse(size_t size, int flags) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(kept_, [&](const Kept &kept) {
      return kept.flags == flags && kept.pages.size() >= size && kept.pages.size() <= size + size / 4;
    });
    return found == kept_.end() ? std::span<std::byte>() : std::exchange(found->pages, {});
  }

  void keep(std::span<std::byte> pages, int flags) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    // One huge object that is released is not yet a loop.
    constexpr size_t huge = size_t{64} << 20;
    constexpr std::chrono::seconds longest_step(2);
    const bool is_alone = pages.size() > huge && now - std::exchange(last_huge_, now) > longest_step;
    if (is_alone || pages.size() > budget_ || !start_sweeping()) return unmap(pages);
    trim(budget_ - pages.size());
    const auto gap = std::find_if(kept_.begin(), kept_.end() - 1, [](const Kept &kept) { return kept.pages.empty(); });
    unmap(std::exchange(*gap, {pages, flags, now}).pages);
    std::rotate(kept_.begin(), gap, gap + 1);
  }

  void drop_all() {
    const std::lock_guard lock(mutex_);
    trim(0);
  }

  void note_taken_block(size_t size) {
    const ptrdiff_t in_use = heap_bytes_ += static_cast<ptrdiff_t>(size);
    if (in_use > heap_peak_.load(std::memory_order_relaxed)) heap_peak_ = in_use;
  }

  void note_freed_block(size_t size) {
    heap_bytes_ -= static_cast<ptrdiff_t>(size);
    if (!heap_has_shrunk()) return;
    const std::lock_guard lock(mutex_);
    start_sweeping();
  }

private:
  static constexpr std::chrono::milliseconds lifetime{400}, sweep_period{200};

  struct Kept {
    std::span<std::byte> pages;
    int flags = 0;
    Clock::time_point since;
  };

  static void unmap(std::span<std::byte> pages) {
    if (!pages.empty()) munmap(pages.data(), pages.size());
  }

  void trim(size_t bytes, Clock::time_point oldest = {}) {
    for (size_t total = 0; Kept &kept : kept_) {
      total += kept.pages.size();
      if (total > bytes || kept.since < oldest) unmap(std::exchange(kept.pages, {}));
    }
  }

  bool heap_has_shrunk() const {
    constexpr ptrdiff_t worth_returning = ptrdiff_t{16} << 20;
    return heap_peak_ - heap_bytes_ > worth_returning;
  }

  bool start_sweeping() noexcept try {
    return sweeping_ = sweeping_ || start_thread("runnel-sweeper", [this] { sweep(); });
  } catch (const std::bad_alloc &) {
    return false;
  }

  void sweep() {
    for (;;) {
      std::this_thread::sleep_for(sweep_period);
      // free() returns only the top of the heap.
      if (heap_has_shrunk()) {
        heap_peak_ = heap_bytes_.load();
        malloc_trim(0);
      }
      const std::lock_guard lock(mutex_);
      trim(budget_, Clock::now() - lifetime);
      sweeping_ = heap_has_shrunk() || std::ranges::any_of(kept_, [](const Kept &kept) { return !kept.pages.empty(); });
      if (!sweeping_) return;
    }
  }

  const size_t budget_ = std::min<size_t>(memory_bytes() / 16, size_t{2} << 30);
  /// Of blocks in use, and the most since the heap was trimmed. The child of a fork counts from 0, perhaps down.
  std::atomic<ptrdiff_t> heap_bytes_{0}, heap_peak_{0};
  std::mutex mutex_;
  std::vector<Kept> kept_ = std::vector<Kept>(8 + core_count()); ///< The newest first. Each core may leave an arena.
  Clock::time_point last_huge_;
  bool sweeping_ = false;
};

} // namespace

bool seems_resident(std::span<std::byte> bytes) {
  const uintptr_t middle = reinterpret_cast<uintptr_t>(bytes.data() + bytes.size() / 2) & -system_page_bytes();
  unsigned char state = 0;
  mincore(reinterpret_cast<void *>(middle), system_page_bytes(), &state);
  return state & 1;
}

bool discard(std::span<std::byte> pages) { return madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0; }

std::byte *map_pages(size_t size, int flags) {
  const auto map = [&] {
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  };
  void *pages = map();
  if (pages == MAP_FAILED) {
    per_process<Recycler>().drop_all();
    pages = map();
  }
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte *>(pages);
}

std::span<std::byte> take_pages(size_t size, Contents contents, int flags) {
  if (const std::span<std::byte> used = per_process<Recycler>().reuse(size, flags); !used.empty()) {
    if (contents == Contents::Zeros) clear(used.first(size));
    return used;
  }
  std::byte *fresh = map_pages(size, flags);
  return {fresh, fresh ? size : 0};
}

void give_back_pages(std::span<std::byte> pages, int flags) { per_process<Recycler>().keep(pages, flags); }

std::byte *take_block(size_t size, Contents contents) {
  Recycler &recycler = per_process<Recycler>();
  void *block = contents == Contents::Zeros ? std::calloc(size, 1) : std::malloc(size);
  if (block) recycler.note_taken_block(size);
  return static_cast<std::byte *>(block);
}

void give_back_block(std::span<std::byte> block) {
  std::free(block.data());
  per_process<Recycler>().note_freed_block(block.size());
}

} // namespace runnel
