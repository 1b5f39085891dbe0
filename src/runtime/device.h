#pragma once

#include "compiler/compiler.h"
#include "runtime/device_info.h"
#include "runtime/object.h"

#include <memory>
#include <span>
#include <string_view>

namespace runnel {

class Event;

/// A launch's index space. Unused dimensions have size 1 and offset 0.
struct NDRange {
  cl_uint dimensions = 1;
  Size3 offset{};
  Size3 global{1, 1, 1};
  Size3 local{}; ///< Zeros if the device is to choose.
};

/// Memory that the host can address, which is freed with this object.
class Allocation {
public:
  virtual ~Allocation() = default;
  virtual std::byte *data() const = 0;
};

/// One kernel of a program that a device has loaded.
class DeviceKernel {
public:
  virtual ~DeviceKernel() = default;
  virtual size_t max_group_size() const = 0;
  /// What a launch over this range gets if it names no local size and the kernel requires none.
  virtual Size3 choose_local_size(const NDRange &range) const = 0;
};

/// A program that a device has loaded: its code, and its own program-scope variables.
class Executable {
public:
  virtual ~Executable() = default;
  /// `index` is the kernel's position in the unit.
  virtual DeviceKernel &kernel(size_t index) = 0;
};

/// A device's side of one command queue. Any thread may call it, and several at once.
class Stream {
public:
  enum class Progress : bool { Pending, Finished };

  virtual ~Stream() = default;
  /// Starts the event's command, whose dependencies are all complete. It never waits for work of unknown length.
  /// After Pending, the device calls Event::finish or Event::fail, from any thread. Throwing fails the command.
  virtual Progress submit(Event &event) = 0;
  /// Returns once the event, which is of this stream's queue, has ended. The device may borrow the thread.
  virtual void wait(Event &event) = 0;
};

class Device : public Object<_cl_device_id> {
public:
  static constexpr HandleTraits traits{"device", CL_INVALID_DEVICE, ObjectKind::Device};

  const DeviceInfo &info() const { return info_; }
  const compiler::Dialect &dialect() const { return dialect_; }
  /// Whether it reports this extension or OpenCL C feature.
  bool supports(std::string_view name) const;

  /// Null for a root device, which lives as long as the process.
  Device *parent() const { return parent_.get(); }
  std::span<const cl_device_partition_property> partition_type() const { return partition_type_; }

  /// Host memory for memory objects and SVM, aligned to at least memory_alignment.
  virtual std::unique_ptr<Allocation> allocate(size_t size, size_t alignment) = 0;
  virtual std::unique_ptr<Stream> open_stream() = 0;
  virtual std::shared_ptr<Executable> load(std::shared_ptr<const compiler::Unit> unit) = 0;
  /// A sub-device of `count` of this device's compute units. Called only if info().partitionable.
  virtual Ref<Device> partition(cl_uint first, cl_uint count, std::vector<cl_device_partition_property> type) = 0;

protected:
  explicit Device(DeviceInfo info, Ref<Device> parent = {}, std::vector<cl_device_partition_property> type = {});

private:
  DeviceInfo info_;
  compiler::Dialect dialect_;
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partition_type_;
};

} // namespace runnel
