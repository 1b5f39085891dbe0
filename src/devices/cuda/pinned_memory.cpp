#include "devices/cuda/pinned_memory.h"

#include "runtime/threads.h"
#include "support/system.h"

#include <bit>

namespace runnel::cuda {
namespace {

struct Registry {
  std::mutex mutex;
  std::map<const std::byte *, const std::byte *> ends; ///< By their starts.
};

/// Pages that CUDA has pinned. They stay allocated for as long, or the next object at their addresses would get the
/// old pages' bytes.
class Registration {
public:
  Registration(Gpu &gpu, std::span<std::byte> host, std::shared_ptr<const Allocation> owner)
      : data_(host.data()), owner_(std::move(owner)) {
    const Gpu::Current current(gpu);
    const size_t pages = (host.size() + system_page_bytes() - 1) / system_page_bytes() * system_page_bytes();
    gpu.check(driver.cuMemHostRegister(data_, pages, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP),
              "cuMemHostRegister", CL_OUT_OF_HOST_MEMORY);
    auto &registry = per_process<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.ends[data_] = data_ + host.size();
  }
  Registration(const Registration &) = delete;
  ~Registration() {
    auto &registry = per_process<Registry>();
    const std::lock_guard lock(registry.mutex);
    registry.ends.erase(data_);
  }

private:
  std::byte *data_;
  std::shared_ptr<const Allocation> owner_;
};

class Pin final : public Allocation {
public:
  Pin(Gpu &gpu, Leftovers &leftovers, std::span<std::byte> host, std::shared_ptr<const Allocation> owner)
      : leftovers_(leftovers), host_(host) {
    if (is_pinned(host.data(), host.size())) return;
    unpin_ = [&gpu, host, pages = std::make_shared<Registration>(gpu, host, std::move(owner))] {
      if (!gpu.tidy_up([&] { CUDA_CALL(gpu, cuMemHostUnregister, host.data()); })) gpu.keep_to_the_end(pages);
    };
  }
  ~Pin() override {
    if (unpin_) leftovers_.add(host_.size(), std::move(unpin_));
  }

  std::byte *data() const override { return host_.data(); }

private:
  Leftovers &leftovers_;
  std::span<std::byte> host_;
  std::function<void()> unpin_;
};

} // namespace

PinnedPool::Block PinnedPool::take(size_t size) {
  constexpr size_t smallest_slab = 256 << 10;
  size = std::bit_ceil(std::max(size, system_page_bytes()));
  std::unique_lock lock(mutex_);
  std::vector<std::byte *> &spare = spare_[size];
  if (spare.empty()) {
    const size_t slab_size = std::max(size, smallest_slab);
    std::byte *slab = gpu_.allocate_pinned(slab_size);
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

std::unique_ptr<Allocation> pin_host_memory(Gpu &gpu, Leftovers &leftovers, std::span<std::byte> host,
                                            std::shared_ptr<const Allocation> owner) {
  return std::make_unique<Pin>(gpu, leftovers, host, std::move(owner));
}

bool is_pinned(const std::byte *host, size_t size) {
  auto &registry = per_process<Registry>();
  const std::lock_guard lock(registry.mutex);
  const auto after = registry.ends.upper_bound(host);
  return after != registry.ends.begin() && host + size <= std::prev(after)->second;
}

} // namespace runnel::cuda
