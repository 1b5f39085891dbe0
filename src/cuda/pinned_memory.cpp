#include "cuda/pinned_memory.h"

#include "runtime/threads.h"

#include <bit>

namespace runnel::cuda {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<const std::byte *, const std::byte *> ends; ///< By their starts.
};

class Pin final : public Allocation {
public:
  Pin(Gpu &gpu, std::span<std::byte> host) : gpu_(gpu), data_(host.data()), is_first_(!is_pinned(data_, host.size())) {
    if (!is_first_) return;
    const Gpu::Current current(gpu);
    const size_t pages = (host.size() + page_bytes - 1) / page_bytes * page_bytes;
    gpu.check(driver.cuMemHostRegister(data_, pages, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP),
              "cuMemHostRegister", CL_OUT_OF_HOST_MEMORY);
    auto &registry = per_process<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.ends[data_] = data_ + host.size();
  }

  ~Pin() override {
    if (!is_first_) return;
    gpu_.tidy_up([&] { driver.cuMemHostUnregister(data_); });
    auto &registry = per_process<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.ends.erase(data_);
  }

  std::byte *data() const override { return data_; }

private:
  Gpu &gpu_;
  std::byte *data_;
  bool is_first_;
};

} // namespace

PinnedPool::Block PinnedPool::take(size_t size) {
  constexpr size_t smallest_slab = 256 << 10;
  size = std::bit_ceil(std::max(size, page_bytes));
  std::unique_lock lock(mutex_);
  std::vector<std::byte *> &spare = spare_[size];
  if (spare.empty()) {
    const size_t slab_size = std::max(size, smallest_slab);
    std::byte *slab = nullptr;
    gpu_.check(driver.cuMemHostAlloc(&slab, slab_size, CU_MEMHOSTALLOC_PORTABLE), "cuMemHostAlloc",
               CL_OUT_OF_HOST_MEMORY);
    for (size_t offset = 0; offset < slab_size; offset += size) spare.push_back(slab + offset);
  }
  std::byte *block = spare.back();
  spare.pop_back();
  lock.unlock();
  in_use_ += size;
  return {block, [this, size, &spare](std::byte *done) {
            in_use_ -= size;
            const std::lock_guard relock(mutex_);
            spare.push_back(done);
          }};
}

std::unique_ptr<Allocation> pin_host_memory(Gpu &gpu, std::span<std::byte> host) {
  return std::make_unique<Pin>(gpu, host);
}

bool is_pinned(const std::byte *host, size_t size) {
  auto &registry = per_process<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto after = registry.ends.upper_bound(host);
  return after != registry.ends.begin() && host + size <= std::prev(after)->second;
}

} // namespace runnel::cuda
