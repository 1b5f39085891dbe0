#include "devices/check/checked_device.h"

#include "devices/check/checked_kernel.h"
#include "devices/check/screen/solitude.h"
#include "devices/check/shadow/blocks.h"
#include "support/check_options.h"
#include "support/error.h"

#include <deque>

namespace runnel::check {
namespace {

using UnitPointer = std::shared_ptr<const compiler::Unit>;

uint64_t lowered(uint64_t value, uint64_t limit) { return limit ? std::min(value, limit) : value; }

DeviceInfo with_limits(DeviceInfo info) {
  info.max_group_size = lowered(info.max_group_size, limits().group);
  info.preferred_group_multiple = lowered(info.preferred_group_multiple, limits().group);
  for (size_t &extent : info.max_group_extent) extent = lowered(extent, limits().group);
  info.local_bytes = lowered(info.local_bytes, limits().local);
  info.constant_bytes = lowered(info.constant_bytes, limits().constant);
  return info;
}

class WrappedKernel final : public DeviceKernel {
public:
  WrappedKernel(Executable &program, const compiler::Unit &unit, size_t index)
      : info_(unit.kernels[index]), inner_(program.kernel(index)),
        checked_(
            unit, info_,
            [&program](UnitPointer form) {
              const std::shared_ptr<Executable> loaded = program.load_derived(std::move(form), hook_named);
              return std::shared_ptr<DeviceKernel>(loaded, &loaded->kernel(0));
            },
            inner_.is_debugged()) {}

  const std::string &name() const override { return info_.name; }
  size_t advised_group_size() const override { return lowered(inner_.advised_group_size(), limits().group); }
  size_t max_group_size() const override { return lowered(inner_.max_group_size(), limits().group); }

  Size3 choose_local_size(const NDRange &range) const override {
    Size3 local = inner_.choose_local_size(range);
    for (size_t d = 0, room = max_group_size(); d < 3; room /= local[d++])
      for (local[d] = std::min(local[d], room); range.global[d] % local[d] != 0;) --local[d];
    return local;
  }

  void require_room_for(const Launch &launch) const override {
    inner_.require_room_for(launch);
    if (!limits().constant) return;
    for (const Launch::BoundMemory &bound : launch.memories) {
      const compiler::ArgumentInfo &argument = info_.arguments[bound.argument];
      require(argument.address_qualifier != CL_KERNEL_ARG_ADDRESS_CONSTANT || bound.memory->size() <= limits().constant,
              CL_OUT_OF_RESOURCES,
              "argument {} ('{}') of kernel '{}' needs {} bytes of constant memory, and the device has {}",
              bound.argument, argument.name, info_.name, bound.memory->size(), limits().constant);
    }
  }

  /// As Stream::submit.
  Stream::Progress submit(Event &event, Launch launch, Route &route) {
    if (!launch.range.local[0] && info_.observes_groups) launch.range.local = choose_local_size(launch.range);
    if (!checks().in_kernels()) launch.kernel = {launch.kernel, &inner_};
    const Command &command = event.keep_for_run(std::move(launch));
    return checks().in_kernels() ? checked_.submit(event, std::get<Launch>(command), route)
                                 : route.stream.submit(event, command);
  }

private:
  const compiler::KernelInfo &info_;
  DeviceKernel &inner_;
  CheckedKernel checked_;
};

class WrappedProgram final : public Executable {
public:
  WrappedProgram(Device &device, UnitPointer unit) : unit_(std::move(unit)), inner_(device.load(unit_)) {
    for (size_t index = 0; index < unit_->kernels.size(); ++index) kernels_.emplace_back(*inner_, *unit_, index);
  }

  DeviceKernel &kernel(size_t index) override { return kernels_[index]; }

private:
  UnitPointer unit_;
  std::shared_ptr<Executable> inner_;
  std::deque<WrappedKernel> kernels_;
};

class WrappedStream final : public Stream {
public:
  explicit WrappedStream(std::unique_ptr<Stream> inner) : inner_(std::move(inner)) {}

  Progress submit(Event &event, const Command &command) override {
    if (!Solitude::is_anothers()) return pass_on(event, command);
    return event.run_blocking([this, &event, &command] {
      Solitude::wait_for_its_end();
      return pass_on(event, command);
    });
  }
  void wait(Event &event) override {
    route_.awaited = std::max(route_.awaited.load(), event.sequence() + 1);
    inner_->wait(event);
  }
  void hurry() override { inner_->hurry(); }

private:
  Progress pass_on(Event &event, const Command &command) {
    const auto *launch = std::get_if<Launch>(&command);
    return launch ? static_cast<WrappedKernel &>(*launch->kernel).submit(event, *launch, route_)
                  : inner_->submit(event, command);
  }

  std::unique_ptr<Stream> inner_;
  Route route_{*inner_};
};

class CheckedDevice final : public Device {
public:
  explicit CheckedDevice(Ref<Device> inner, Ref<Device> parent = {})
      : Device(with_limits(inner->info()), std::move(parent),
               {inner->partition_type().begin(), inner->partition_type().end()}),
        inner_(std::move(inner)) {}

  std::unique_ptr<Allocation> allocate(size_t size, size_t alignment, Contents contents) override {
    std::unique_ptr<Allocation> allocation = inner_->allocate(size, alignment, contents);
    return checks().in_kernels() ? track(std::move(allocation), size) : std::move(allocation);
  }
  std::shared_ptr<void> attach() override { return inner_->attach(); }
  bool available() const override { return inner_->available(); }
  std::unique_ptr<Stream> open_stream() override { return std::make_unique<WrappedStream>(inner_->open_stream()); }
  std::shared_ptr<Executable> load(UnitPointer unit) override {
    return std::make_shared<WrappedProgram>(*inner_, std::move(unit));
  }
  Ref<Device> partition(cl_uint first, cl_uint count, std::vector<cl_device_partition_property> type) override {
    return make_ref<CheckedDevice>(inner_->partition(first, count, std::move(type)), Ref<Device>(*this));
  }

private:
  Ref<Device> inner_;
};

} // namespace

Ref<Device> wrap_if_asked(Ref<Device> inner) {
  if (!checks().in_kernels() && !limits().group && !limits().local && !limits().constant) return inner;
  return make_ref<CheckedDevice>(std::move(inner));
}

} // namespace runnel::check
