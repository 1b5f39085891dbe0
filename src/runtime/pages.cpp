#include "runtime/pages.h"

#include "runtime/host_resources.h"
#include "runtime/threads.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

namespace runnel {
namespace {

class PageRecycler {
public:
  std::span<std::byte> take(size_t size, int flags) {
    const std::lock_guard lock(mutex_);
    const auto fits = [&](auto pages) { return pages.size() >= size && pages.size() <= size + size / 4; };
    if (const auto found = std::ranges::find_if(kept_, fits); found != kept_.end()) return std::exchange(*found, {});
    std::byte *fresh = map_pages(size, flags);
    if (!fresh) {
      trim_to(0);
      fresh = map_pages(size, flags);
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

} // namespace

std::byte *map_pages(size_t size, int flags) {
  void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  return pages == MAP_FAILED ? nullptr : static_cast<std::byte *>(pages);
}

std::span<std::byte> take_pages(size_t size, int flags) { return per_process<PageRecycler>().take(size, flags); }

void give_back_pages(std::span<std::byte> pages) { per_process<PageRecycler>().give_back(pages); }

} // namespace runnel
