#pragma once

#include "protocol/build.h"
#include "runtime/device_info.h"
#include "runtime/object.h"

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <variant>

namespace runnel {

class Event;
struct Marker;
struct Copy;
struct Fill;
struct Handover;
struct HostCall;
struct Launch;
using Command = std::variant<Marker, Copy, Fill, Handover, HostCall, Launch>; ///< See command.h.

/// A launch's index space. Unused dimensions have size 1 and offset 0.
struct NDRange {
  cl_uint dimensions = 1;
  Size3 offset{};
  Size3 global{1, 1, 1};
  Size3 local{}; ///< Zeros if the device is to choose.
};

/// Memory that is freed with this object.
class Allocation {
public:
  virtual ~Allocation() = default;
  virtual std::byte *data() const = 0;

  /// Only after Contents::ZerosWhenUsed.
  virtual bool is_owed_zeros() const { return false; }
  /// Takes how many bytes from the start need none, as they are about to be overwritten.
  virtual void settle_zeros(size_t) {}
};

/// What new memory must hold.
enum class Contents : uint8_t {
  Any,
  Zeros,
  ZerosWhenUsed, ///< Only that device's commands will touch it, and the first of them may supply the zeros.
};

/// Memory of a device's own, at addresses that mean nothing to the host. Any thread may call it, and several at once.
class DeviceMemory {
public:
  virtual ~DeviceMemory() = default;
  /// Aligned to memory_alignment. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  virtual std::unique_ptr<Allocation> allocate(size_t size) = 0;
  /// Memory that moves by itself to whoever touches it, the host included. Only if DeviceInfo::unified has it.
  virtual std::unique_ptr<Allocation> allocate_managed(size_t size) = 0;
  /// Both return when the bytes have arrived.
  virtual void upload(std::span<const std::byte> from, std::byte *to) = 0;
  virtual void download(const std::byte *from, std::span<std::byte> to) = 0;
  /// Returns at once. Whatever the device is asked to do from then on finds zeros there.
  virtual void clear(std::span<std::byte> bytes) = 0;
  /// While the result lives, the device reaches these bytes of the host's at their own addresses, and at full speed.
  /// They share their pages with nothing else. The device may keep their owner for longer.
  virtual std::unique_ptr<Allocation> pin(std::span<std::byte> host, std::shared_ptr<const Allocation> owner) = 0;
  /// Whether commands are under way, which may hold up even a small move.
  virtual bool is_busy() const = 0;
  /// Whether a failure of the device has taken all its contents.
  virtual bool is_lost() const = 0;
};

/// One kernel of a program that a device has loaded.
class DeviceKernel {
public:
  virtual ~DeviceKernel() = default;
  virtual const std::string &name() const = 0;
  virtual size_t max_group_size() const = 0;
  /// What CL_KERNEL_WORK_GROUP_SIZE says. Programs take it for advice, so it may be less than a launch can have.
  virtual size_t advised_group_size() const { return max_group_size(); }
  /// Nothing where the device's own preference holds.
  virtual std::optional<size_t> advised_group_multiple() const { return std::nullopt; }
  /// What a launch over this range gets if it names no local size and the kernel requires none.
  virtual Size3 choose_local_size(const NDRange &range) const = 0;
  /// Throws if the launch, which is about to be enqueued, passes a limit that the device's info does not show.
  virtual void require_room_for(const Launch &) const {}
  virtual bool is_debugged() const { return false; }
};

/// The address of the driver's function of that name, or null.
using HostFunctions = void *(*)(std::string_view name);

/// A program that a device has loaded: its code, and its own program-scope variables.
class Executable {
public:
  virtual ~Executable() = default;
  /// `index` is the kernel's position in the unit.
  virtual DeviceKernel &kernel(size_t index) = 0;
  /// Loads a unit that was made from this program's, so that it shares the variables and may call `functions`. Only a
  /// device in the host's memory can.
  virtual std::shared_ptr<Executable> load_derived(std::shared_ptr<const compiler::Unit> unit, HostFunctions functions);
};

/// Bytes on their way to a device. Destroying it waits until they have arrived, which is never long.
class Delivery {
public:
  virtual ~Delivery() = default;
};

/// A device's side of one command queue. Any thread may call it, and several at once.
class Stream {
public:
  enum class Progress : uint8_t {
    Pending,
    Finished, ///< As have all that the stream took before it, if its queue is in order.
    Ordered,  ///< Pending, but whatever the stream takes next will run and end after it.
  };

  virtual ~Stream() = default;
  /// Starts `command`, which is the event's or was made from it for this run, and lives until the event ends. The
  /// event's dependencies are all complete or, in an in-order queue, Ordered here. It waits for work of unknown length
  /// only through Event::run_blocking.
  /// Unless it is Finished, the device calls Event::finish or Event::fail, from any thread. Throwing fails the command.
  virtual Progress submit(Event &event, const Command &command) = 0;
  /// Returns once the event, which is of this stream's queue, has ended. The device may borrow the thread.
  virtual void wait(Event &event) = 0;
  /// Says that something now depends on hearing promptly of the end of one of its commands.
  virtual void hurry() {}
  /// Whether submit() ever answers Ordered.
  virtual bool orders_commands() const { return false; }
  /// For an in-order queue with nothing under way: starts a small upload to the device's own memory, whose bytes the
  /// next launch will see. Null from a device that cannot.
  virtual std::unique_ptr<Delivery> send_ahead(std::span<const std::byte>, std::byte *) { return nullptr; }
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
  virtual std::unique_ptr<Allocation> allocate(size_t size, size_t alignment, Contents contents) = 0;
  /// Keeps it ready for a context while the result lives. Throws CL_DEVICE_NOT_AVAILABLE.
  virtual std::shared_ptr<void> attach() { return nullptr; }
  /// Null if it works in the host's memory. Only for a context that is attached.
  virtual DeviceMemory *own_memory() const { return nullptr; }
  /// False if something else has taken it, or once a failure has put it out of use. Its streams then fail even a
  /// Marker, and give the reason.
  virtual bool available() const { return true; }
  virtual std::unique_ptr<Stream> open_stream() = 0;
  virtual std::shared_ptr<Executable> load(std::shared_ptr<const compiler::Unit> unit) = 0;
  /// Says that the program has begun to set the arguments of a kernel that this device loaded.
  virtual void expect_launch(const std::shared_ptr<DeviceKernel> &) const {}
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
