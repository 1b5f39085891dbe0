#include "devices/cuda/cuda_device.h"

#include "devices/cuda/description.h"
#include "devices/cuda/executable.h"
#include "devices/cuda/host_memory.h"
#include "devices/cuda/launch.h"
#include "devices/cuda/memory_commands.h"
#include "devices/cuda/patience.h"
#include "devices/cuda/watcher.h"
#include "runtime/queue.h"
#include "support/error.h"
#include "support/log.h"
#include "support/rank.h"

namespace runnel::cuda {
namespace {

class GpuStream final : public Stream {
public:
  explicit GpuStream(const std::shared_ptr<Card> &card) {
    for (std::shared_ptr<Lane> &lane : lanes_) Watcher::get().add(lane = std::make_shared<Lane>(card));
  }

  Progress submit(Event &event, const Command &command) override {
    first_wait_.store({}, std::memory_order_relaxed);
    return std::visit([&](const auto &each) { return start(event, each); }, command);
  }

  void wait(Event &event) override {
    // Waits with no new command between them are one long wait.
    Patience::Clock::time_point start{};
    const auto now = Patience::Clock::now();
    if (first_wait_.compare_exchange_strong(start, now, std::memory_order_relaxed)) start = now;
    for (const Patience patience(start); !event.ended(); pause_briefly()) {
      for (const std::shared_ptr<Lane> &lane : lanes_) lane->poll();
      if (event.ended()) return;
      // With nothing in the lanes, the command's turn may have to wait for the CPU device, which needs the core.
      if (!patience.may_spin(std::ranges::all_of(lanes_, &Lane::is_empty) ? Patience::brief : Patience::usual))
        return event.sleep();
    }
  }

  void hurry() override {
    for (const std::shared_ptr<Lane> &lane : lanes_) lane->hurry();
  }
  bool orders_commands() const override { return true; }
  std::unique_ptr<Delivery> send_ahead(std::span<const std::byte> from, std::byte *to) override {
    return lanes_[Work]->send_ahead(from, to);
  }

private:
  /// Out of order, transfers in each direction run beside kernels.
  enum Purpose : uint8_t { Work, Upload, Download, PurposeCount };

  Progress start(Event &event, const Marker &) {
    Lane &lane = *lanes_[Work];
    lane.card.gpu.require_working();
    return !event.queue()->in_order() || lane.is_empty() ? Progress::Finished : lane.push(event, [](StreamHandle) {});
  }
  /// The runtime has done the moves.
  Progress start(Event &event, const Handover &) { return start(event, Marker{}); }
  Progress start(Event &event, const Copy &copy) {
    const bool runs_beside = !event.queue()->in_order() && copy.from.on_device != copy.to.on_device;
    return start_copy(event, copy, *lanes_[!runs_beside ? Work : copy.to.on_device ? Upload : Download]);
  }
  Progress start(Event &event, const Fill &fill) { return start_fill(event, fill, *lanes_[Work]); }
  Progress start(Event &event, const Launch &launch) { return start_launch(event, launch, *lanes_[Work]); }
  static Progress start(Event &event, const HostCall &call) { return start_on_host(event, std::ref(call.function)); }

  std::array<std::shared_ptr<Lane>, PurposeCount> lanes_;
  std::atomic<Patience::Clock::time_point> first_wait_{};
};

class CudaDevice final : public Device {
public:
  explicit CudaDevice(const Hardware &hardware) : Device(describe(hardware)), keeper_(hardware) {}

  std::unique_ptr<Allocation> allocate(size_t size, size_t alignment, Contents contents) override {
    return allocate_host_memory(size, alignment, contents);
  }
  std::shared_ptr<void> attach() override { return keeper_.attach(); }
  DeviceMemory *own_memory() const override { return &keeper_.card()->memory; }
  bool available() const override { return keeper_.is_available(); }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<GpuStream>(keeper_.card()); }
  std::shared_ptr<Executable> load(std::shared_ptr<const compiler::Unit> unit) override {
    return load_executable(keeper_.card(), std::move(unit));
  }
  Ref<Device> partition(cl_uint, cl_uint, std::vector<cl_device_partition_property>) override {
    internal_error("a GPU has no parts");
  }

private:
  mutable CardKeeper keeper_;
};

} // namespace

std::vector<Ref<Device>> make_devices() {
  int count = 0;
  try {
    open_driver();
    require(driver.cuDeviceGetCount(&count) == CUDA_SUCCESS && count > 0, CL_DEVICE_NOT_FOUND,
            "NVIDIA's driver shows none");
  } catch (const Error &error) {
    log("no GPU: {}", error.what());
    return {};
  }
  std::optional<Rank> rank = this_rank();
  if (rank && rank->has_own_gpus(count)) rank.reset();
  std::vector<Ref<Device>> devices;
  for (int ordinal = 0; ordinal < count; ++ordinal) try {
      require(!rank || rank->owns(ordinal, count), CL_DEVICE_NOT_FOUND, "it is another rank's");
      devices.push_back(make_ref<CudaDevice>(Hardware(ordinal)));
    } catch (const Error &error) {
      log("GPU {} is left out: {}", ordinal, error.what());
    }
  return devices;
}

} // namespace runnel::cuda
