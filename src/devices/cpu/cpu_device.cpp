#include "devices/cpu/cpu_device.h"

#include "devices/cpu/description.h"
#include "devices/cpu/forecast.h"
#include "devices/cpu/host_memory.h"
#include "devices/cpu/launch.h"
#include "devices/cpu/memory_commands.h"
#include "devices/cpu/overwriting.h"
#include "devices/cpu/worker_pool.h"

namespace runnel::cpu {
namespace {

class HostCallTask final : public Task {
public:
  HostCallTask(Event &event, Cores cores, const HostCall &call) : Task(event, cores, {}), call_(call) {}

private:
  void work(Claims::Run, Claims &) override { call_.function(); }

  const HostCall &call_;
};

class CpuStream final : public Stream {
public:
  explicit CpuStream(Cores cores) : cores_(cores) {}

  Progress submit(Event &event, const Command &command) override {
    settle_zeros(event, command);
    return std::visit([&](const auto &each) { return start(event, each); }, command);
  }
  void wait(Event &event) override { WorkerPool::get().wait(event, cores_); }

private:
  static Progress start(Event &, const Marker &) { return Progress::Finished; }
  /// The device works in the host's own copy of each object.
  static Progress start(Event &, const Handover &) { return Progress::Finished; }
  Progress start(Event &event, const Copy &copy) const { return start_copy(event, copy, cores_); }
  Progress start(Event &event, const Fill &fill) const { return start_fill(event, fill, cores_); }
  Progress start(Event &event, const Launch &launch) const { return start_launch(event, launch, cores_); }
  Progress start(Event &event, const HostCall &call) const {
    WorkerPool::get().post(std::make_unique<HostCallTask>(event, cores_, call));
    return Progress::Pending;
  }

  Cores cores_;
};

class CpuDevice final : public Device {
public:
  CpuDevice() : Device(describe_host()), cores_{0, info().compute_units} {}
  CpuDevice(CpuDevice &parent, Cores cores, std::vector<cl_device_partition_property> type)
      : Device(with_units(parent.info(), cores.count), parent, std::move(type)), cores_(cores) {}

  std::unique_ptr<Allocation> allocate(size_t size, size_t alignment, Contents contents) override {
    return allocate_host_memory(size, alignment, contents);
  }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<CpuStream>(cores_); }
  std::shared_ptr<Executable> load(std::shared_ptr<const compiler::Unit> unit) override {
    return load_executable(std::move(unit), cores_.count);
  }
  void expect_launch(const std::shared_ptr<DeviceKernel> &kernel) const override {
    cpu::expect_launch(std::static_pointer_cast<CpuKernel>(kernel));
  }
  Ref<Device> partition(cl_uint first, cl_uint count, std::vector<cl_device_partition_property> type) override {
    return make_ref<CpuDevice>(*this, Cores{cores_.first + first, count}, std::move(type));
  }

private:
  static DeviceInfo with_units(DeviceInfo info, cl_uint units) {
    info.compute_units = units;
    info.partitionable = units > 1;
    return info;
  }

  Cores cores_;
};

} // namespace

Ref<Device> make_device() { return make_ref<CpuDevice>(); }

} // namespace runnel::cpu
