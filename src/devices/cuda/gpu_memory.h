#pragma once

#include "devices/cuda/pinned_memory.h"
#include "runtime/command.h"

namespace runnel::cuda {

/// A GPU's own memory, and the transfers that belong to no queue's stream.
class GpuMemory final : public DeviceMemory {
public:
  enum class Direction : bool { Up, Down };

  GpuMemory(Gpu &gpu, Leftovers &leftovers) : pinned(gpu), gpu_(gpu), leftovers_(leftovers) {}

  std::unique_ptr<Allocation> allocate(size_t size) override;
  std::unique_ptr<Allocation> allocate_managed(size_t size) override;
  void upload(std::span<const std::byte> from, std::byte *to) override;
  void download(const std::byte *from, std::span<std::byte> to) override;
  void clear(std::span<std::byte> bytes) override;
  std::unique_ptr<Allocation> pin(std::span<std::byte> host, std::shared_ptr<const Allocation> owner) override {
    return pin_host_memory(gpu_, leftovers_, host, std::move(owner));
  }
  bool is_busy() const override { return gpu_.is_busy(); }
  bool is_lost() const override { return gpu_.is_lost(); }

  /// Has the stream wait for the clears so far, unless `followed` says that it does. Needs a Gpu::Current.
  void follow_clears(StreamHandle stream, uint64_t &followed);
  /// Moves a box of any host memory to or from a box on the device, and returns when that is done.
  void transfer(Direction direction, const Place &host, const Place &device, const Size3 &region);

  PinnedPool pinned;

private:
  class Block;
  class SideStream;
  class StagedTransfer;

  Gpu &gpu_;
  Leftovers &leftovers_;
  std::mutex clearing_;
  Gpu::PooledStream clearing_stream_;
  Gpu::Fence cleared_;
  std::atomic<uint64_t> clears_{0};
};

/// Of a box with no gaps.
Place dense_place(std::byte *address, const Size3 &region);
/// Issues a copy whose sides are each on the device or pinned. Needs a Gpu::Current.
void copy_box(Gpu &gpu, const Place &from, const Place &to, const Size3 &region, StreamHandle stream);
/// Copy bytes [begin, end) of a box on the host, counted without its gaps, to and from `packed`.
void pack(const Place &box, const Size3 &region, size_t begin, size_t end, std::byte *packed);
void unpack(const Place &box, const Size3 &region, size_t begin, size_t end, const std::byte *packed);

} // namespace runnel::cuda
