#include "devices/cuda/gpu_memory.h"

#include "runtime/background.h"
#include "runtime/box.h"
#include "runtime/host_resources.h"
#include "support/error.h"

#include <bit>
#include <future>

namespace runnel::cuda {
namespace {

Size3 merged_rows(const Place &box, const Size3 &region) {
  return is_dense(box, region) ? Size3{volume(region), 1, 1} : region;
}

} // namespace

class GpuMemory::Block final : public Allocation {
public:
  Block(GpuMemory &memory, std::span<std::byte> bytes) : memory_(memory), bytes_(bytes) {}
  ~Block() override { memory_.leftovers_.add_block(bytes_); }
  std::byte *data() const override { return bytes_.data(); }

private:
  GpuMemory &memory_;
  std::span<std::byte> bytes_;
};

std::unique_ptr<Allocation> GpuMemory::allocate(size_t size) {
  const Gpu::Current current(gpu_);
  std::byte *address = leftovers_.reuse_block(size);
  Result result = address ? CUDA_SUCCESS : driver.cuMemAlloc(&address, size);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    leftovers_.release_all();
    result = driver.cuMemAlloc(&address, size);
  }
  require(result != CUDA_ERROR_OUT_OF_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the GPU has no room for {} bytes",
          size);
  gpu_.check(result, "cuMemAlloc");
  return std::make_unique<Block>(*this, std::span(address, size));
}

std::unique_ptr<Allocation> GpuMemory::allocate_managed(size_t size) {
  struct Managed final : Allocation {
    Managed(GpuMemory &memory, size_t size) : memory(memory), size(size) {}
    ~Managed() override {
      if (address)
        memory.leftovers_.add(
            size, [&gpu = memory.gpu_, address = address] { gpu.tidy_up([&] { driver.cuMemFree(address); }); });
    }
    std::byte *data() const override { return address; }

    GpuMemory &memory;
    size_t size;
    std::byte *address = nullptr;
  };
  const Gpu::Current current(gpu_);
  auto block = std::make_unique<Managed>(*this, size);
  gpu_.check(driver.cuMemAllocManaged(&block->address, size, CU_MEM_ATTACH_GLOBAL), "cuMemAllocManaged");
  return block;
}

void GpuMemory::clear(std::span<std::byte> bytes) {
  const Gpu::Current current(gpu_);
  const std::lock_guard lock(clearing_);
  if (!clearing_stream_) clearing_stream_ = gpu_.create_urgent_stream();
  CUDA_CALL(gpu_, cuMemsetD8Async, bytes.data(), 0, bytes.size(), clearing_stream_.get());
  cleared_ = gpu_.record(clearing_stream_.get());
  ++clears_;
}

void GpuMemory::follow_clears(StreamHandle stream, uint64_t &followed) {
  if (followed == clears_) return;
  const std::lock_guard lock(clearing_);
  CUDA_CALL(gpu_, cuStreamWaitEvent, stream, cleared_.get(), 0);
  followed = clears_;
}

/// One thread's stream for the length of a transfer.
class GpuMemory::SideStream {
public:
  explicit SideStream(GpuMemory &memory) : gpu_(memory.gpu_), current_(gpu_), stream_(gpu_.take_stream()) {
    uint64_t followed = 0;
    memory.follow_clears(handle(), followed);
  }
  /// After a failure, some of the transfer may still be under way.
  ~SideStream() {
    if (std::uncaught_exceptions()) gpu_.tidy_up([&] { gpu_.await(gpu_.record(handle())); });
  }

  StreamHandle handle() const { return stream_.get(); }
  void copy_now(const Place &from, const Place &to, const Size3 &region) const {
    copy_box(gpu_, from, to, region, handle());
    gpu_.await(gpu_.record(handle()));
  }

private:
  Gpu &gpu_;
  Gpu::Current current_;
  Gpu::PooledStream stream_;
};

/// The bus is several times as fast as one core's memcpy. So several threads take pieces in turn, each copying to or
/// from one pinned block while the GPU works on another.
class GpuMemory::StagedTransfer {
public:
  StagedTransfer(GpuMemory &memory, Direction direction, const Place &host, std::byte *device, const Size3 &region)
      : memory_(memory), gpu_(memory.gpu_), direction_(direction), host_(host), device_(device), region_(region),
        size_(volume(region)), piece_(std::clamp<size_t>(std::bit_floor(size_ / 32), 256 << 10, 2 << 20)) {}

  void run() {
    constexpr size_t bytes_per_thread = 1 << 20, most_threads = 8;
    const size_t threads = std::min({size_ / bytes_per_thread, size_t{core_count()}, most_threads});
    std::vector<std::future<void>> shares;
    const auto new_share = [&] {
      auto share = std::make_shared<std::packaged_task<void()>>([this] { work(); });
      return std::pair(share->get_future(), [share] { (*share)(); });
    };
    shares.reserve(most_threads);
    auto [own_result, own] = new_share();
    try {
      for (size_t thread = 1; thread < threads; ++thread) {
        auto [result, share] = new_share();
        run_in_background(share);
        shares.push_back(std::move(result));
      }
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): those that did start do all the work.
    }
    own();
    shares.push_back(std::move(own_result));
    for (const std::future<void> &share : shares) share.wait();
    for (std::future<void> &share : shares) share.get();
  }

private:
  struct Slot {
    PinnedPool::Block block;
    Gpu::Fence fence; ///< Null unless a piece is under way.
    size_t begin = 0;
    size_t end = 0;
  };

  void work() {
    Slot slots[2];
    const SideStream stream(memory_);
    size_t turn = 0;
    for (size_t begin = 0; (begin = next_.fetch_add(piece_)) < size_; turn ^= 1) {
      end_piece(slots[turn]);
      start_piece(slots[turn], begin, stream.handle());
    }
    end_piece(slots[turn]);
    end_piece(slots[turn ^ 1]);
  }

  void start_piece(Slot &slot, size_t begin, StreamHandle stream) {
    if (!slot.block) slot.block = memory_.pinned.take(piece_);
    slot.begin = begin;
    slot.end = std::min(begin + piece_, size_);
    std::byte *from = device_ + begin, *to = slot.block.get();
    if (direction_ == Direction::Up) {
      pack(host_, region_, begin, slot.end, slot.block.get());
      std::swap(from, to);
    }
    CUDA_CALL(gpu_, cuMemcpyAsync, to, from, slot.end - begin, stream);
    slot.fence = gpu_.record(stream);
  }

  void end_piece(Slot &slot) {
    if (!slot.fence) return;
    gpu_.await(std::exchange(slot.fence, {}));
    if (direction_ == Direction::Down) unpack(host_, region_, slot.begin, slot.end, slot.block.get());
  }

  GpuMemory &memory_;
  Gpu &gpu_;
  Direction direction_;
  const Place &host_;
  std::byte *device_;
  Size3 region_;
  size_t size_;
  size_t piece_;
  std::atomic<size_t> next_{0};
};

void GpuMemory::transfer(Direction direction, const Place &host, const Place &device, const Size3 &region) {
  const bool up = direction == Direction::Up;
  if (is_pinned(host.address, extent_of(host, region)))
    return SideStream(*this).copy_now(up ? host : device, up ? device : host, region);
  if (is_dense(device, region)) return StagedTransfer(*this, direction, host, device.address, region).run();
  const std::unique_ptr<Allocation> scratch = allocate(volume(region));
  const Place dense = dense_place(scratch->data(), region);
  if (!up) SideStream(*this).copy_now(device, dense, region);
  StagedTransfer(*this, direction, host, dense.address, region).run();
  if (up) SideStream(*this).copy_now(dense, device, region);
}

void GpuMemory::upload(std::span<const std::byte> from, std::byte *to) {
  transfer(Direction::Up, Place::host(from.data()), {.address = to}, {from.size(), 1, 1});
}

void GpuMemory::download(const std::byte *from, std::span<std::byte> to) {
  transfer(Direction::Down, Place::host(to.data()), {.address = const_cast<std::byte *>(from)}, {to.size(), 1, 1});
}

Place dense_place(std::byte *address, const Size3 &region) { return {{}, address, region[0], region[0] * region[1]}; }

void copy_box(Gpu &gpu, const Place &from, const Place &to, const Size3 &region, StreamHandle stream) {
  if (is_dense(from, region) && is_dense(to, region))
    return CUDA_CALL(gpu, cuMemcpyAsync, to.address, from.address, volume(region), stream);
  if (std::max(from.row_pitch, to.row_pitch) > gpu.max_pitch)
    return for_each_stretch(region, 0, volume(region), [&](const Stretch &row) {
      CUDA_CALL(gpu, cuMemcpyAsync, row.in(to), row.in(from), row.size, stream);
    });
  // CUDA counts a slice in whole rows.
  const size_t step = from.slice_pitch % from.row_pitch == 0 && to.slice_pitch % to.row_pitch == 0 ? region[2] : 1;
  for (size_t slice = 0; slice < region[2]; slice += step) {
    const auto side = [&](const Place &place) {
      return BoxCopy::Side{.address = place.address + slice * place.slice_pitch,
                           .row_pitch = place.row_pitch,
                           .rows_in_slice = step > 1 ? place.slice_pitch / place.row_pitch : region[1]};
    };
    const BoxCopy copy{side(from), side(to), {region[0], region[1], step}};
    CUDA_CALL(gpu, cuMemcpy3DAsync, &copy, stream);
  }
}

void pack(const Place &box, const Size3 &region, size_t begin, size_t end, std::byte *packed) {
  for_each_stretch(merged_rows(box, region), begin, end,
                   [&](const Stretch &stretch) { packed = std::copy_n(stretch.in(box), stretch.size, packed); });
}

void unpack(const Place &box, const Size3 &region, size_t begin, size_t end, const std::byte *packed) {
  for_each_stretch(merged_rows(box, region), begin, end, [&](const Stretch &stretch) {
    std::copy_n(std::exchange(packed, packed + stretch.size), stretch.size, stretch.in(box));
  });
}

} // namespace runnel::cuda
