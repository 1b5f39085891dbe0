#pragma once

#include "cuda/pinned_memory.h"
#include "runtime/command.h"

#include <list>

namespace runnel::cuda {

/// A GPU's own memory, and the transfers that belong to no queue's stream.
class GpuMemory final : public DeviceMemory {
public:
  enum class Direction : bool { Up, Down };

  GpuMemory(Gpu &gpu, size_t total_bytes) : pinned(gpu), gpu_(gpu), cache_budget_(total_bytes / 16) {}

  std::unique_ptr<Allocation> allocate(size_t size) override;
  void upload(std::span<const std::byte> from, std::byte *to) override;
  void download(const std::byte *from, std::span<std::byte> to) override;
  std::unique_ptr<Allocation> pin(std::span<std::byte> host) override { return pin_host_memory(gpu_, host); }
  bool is_lost() const override { return gpu_.is_lost(); }

  /// Moves a box of any host memory to or from a box on the device, and returns when that is done.
  void transfer(Direction direction, const Place &host, const Place &device, const Size3 &region);

  PinnedPool pinned;

private:
  class Block;
  class SideStream;
  class StagedTransfer;

  void give_back(std::span<std::byte> block) noexcept;
  void trim_cache_to(size_t bytes, size_t blocks);

  Gpu &gpu_;
  std::mutex mutex_;
  /// Released blocks, the newest first. Freeing one would wait for all the GPU's work.
  std::list<std::span<std::byte>> cache_;
  size_t cached_bytes_ = 0;
  const size_t cache_budget_;
  std::vector<StreamHandle> spare_streams_;
};

/// Of a box with no gaps.
Place dense_place(std::byte *address, const Size3 &region);
/// Issues a copy whose sides are each on the device or pinned. Needs a Gpu::Current.
void copy_box(Gpu &gpu, const Place &from, const Place &to, const Size3 &region, StreamHandle stream);
/// Copy bytes [begin, end) of a box on the host, counted without its gaps, to and from `packed`.
void pack(const Place &box, const Size3 &region, size_t begin, size_t end, std::byte *packed);
void unpack(const Place &box, const Size3 &region, size_t begin, size_t end, const std::byte *packed);

} // namespace runnel::cuda
