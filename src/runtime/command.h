#pragma once

#include "runtime/memory.h"

#include <cstring>
#include <functional>

/// What a device can be asked to do. A command keeps alive all that it uses, and never changes once it is enqueued: a
/// run that needs it otherwise makes another (Event::keep_for_run).
namespace runnel {

/// The first byte and the pitches of a box of bytes, in a memory object or in the application's memory.
struct Place {
  Ref<Memory> memory; ///< Null for the application's memory.
  std::byte *address = nullptr;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
  bool on_device = false; ///< Whether the address is in the own memory of the command's device, and not the host's.

  static Place in(Memory &memory, size_t offset, size_t row_pitch = 0, size_t slice_pitch = 0) {
    return {memory, memory.data() + offset, row_pitch, slice_pitch};
  }
  static Place host(const void *pointer, size_t row_pitch = 0, size_t slice_pitch = 0) {
    return {{}, static_cast<std::byte *>(const_cast<void *>(pointer)), row_pitch, slice_pitch};
  }
};

/// Does nothing but order other commands.
struct Marker {};

struct Copy {
  Place from;
  Place to;
  Size3 region; ///< Bytes in a row, rows, slices.
};

struct Pattern {
  static constexpr size_t max_size = 128;

  Pattern(const void *data, size_t byte_count) : size(byte_count) { std::memcpy(bytes.data(), data, size); }

  std::array<std::byte, max_size> bytes;
  size_t size;
};

struct Fill {
  Place to;
  Size3 region; ///< Bytes in a row, which are a multiple of the pattern's size; rows; slices.
  Pattern pattern;
};

/// Says who uses some memory next: a map, an unmap or a migration.
struct Handover {
  enum class To : bool { Host, Device };
  struct Span {
    Place start;
    size_t size;
  };

  std::vector<Span> spans;
  To to;
  bool keeps_contents;
  cl_map_flags map_flags = 0; ///< Of a map or an unmap, and then never 0 for a memory object.

  static Handover map(Memory &memory, const Mapping &mapping);
  static Handover unmap(Memory &memory, const Mapping &mapping);
};

/// Calls a function on the host: a native kernel, for instance.
struct HostCall {
  std::function<void()> function;
  std::vector<Ref<Memory>> memories;
};

/// Launches that follow each other in a command buffer, and so will come again together.
struct LaunchSeries {
  size_t length = 0;
  std::mutex mutex;
  std::shared_ptr<void> prepared; ///< Whatever the device keeps for them.
};

/// Stands between a thread and each run of a launch's groups, which it may skip, or leave with longjmp.
class Supervisor {
public:
  virtual void run(const std::function<void()> &groups) = 0;

protected:
  ~Supervisor() = default;
};

struct Launch {
  struct BoundMemory {
    uint32_t argument;
    uint32_t slot; ///< The argument's offset in `arguments`.
    Ref<Memory> memory;
    std::byte *address = nullptr; ///< Of its first byte, where the device works on it.
    bool read_only = false;
    bool is_in_svm = false;
  };
  /// What an SVM pointer among the arguments can reach.
  struct BoundBlock {
    uint32_t argument;
    uintptr_t begin;
    size_t size;
  };

  std::shared_ptr<DeviceKernel> kernel;
  NDRange range;
  /// Laid out as compiler::KernelInfo says. For a device with its own memory, each object's slot holds its `address`.
  std::vector<std::byte> arguments;
  std::vector<BoundMemory> memories;
  std::vector<BoundBlock> blocks;
  /// Whether the kernel was given shared virtual memory, as an argument or through clSetKernelExecInfo.
  bool uses_svm = false;
  /// Whether its groups must run one after another, on one thread. Only a device in the host's memory is asked to.
  bool in_group_order = false;
  Supervisor *supervisor = nullptr; ///< Only for such a device too, and not for a kernel that is debugged.
  /// Of the memory objects and SVM blocks that it can reach; SIZE_MAX if one is of unknown size.
  size_t largest_object = 0;
  /// Null unless it is one of several in a command buffer.
  std::shared_ptr<LaunchSeries> series;
  size_t place_in_series = 0;
};

/// The bytes of memory objects and SVM that the command may write.
std::vector<StaleMemory::Bytes> outputs_of(const Command &command, const SvmHeap &svm);
/// Those that it copies, or maps for reading.
StaleMemory::Bytes source_of(const Command &command, const SvmHeap &svm);

} // namespace runnel
