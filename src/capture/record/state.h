// What the recorder knows of the program's objects. All of it is guarded by the recorder's lock.
#pragma once

#include "capture/format/info.h"
#include "capture/format/records.h"

#include <CL/cl_icd.h>

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

namespace runnel::capture::record {

/// The driver, or the next layer.
extern cl_icd_dispatch next;
/// The recorder's own entry points.
extern cl_icd_dispatch own;

/// An extension's function, from the driver of that device.
template <class Function> Function *function_for(cl_device_id device, const char *name) {
  const auto platform = info<cl_platform_id>(next.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  return reinterpret_cast<Function *>(next.clGetExtensionFunctionAddressForPlatform(platform, name));
}

/// Writes an object's Release when it goes. It is each state's last member, so that it goes before what the state
/// needs.
struct Ticket {
  Id id = 0;
  Ticket() = default;
  Ticket(const Ticket &) = delete;
  ~Ticket();
};

struct ContextState {
  cl_context handle = nullptr;
  cl_command_queue own_queue = nullptr; ///< For the recorder's own commands.
  bool shares_host_memory = false;
  cl_device_id device = nullptr; ///< Of that queue.
  ~ContextState() {
    if (own_queue) next.clReleaseCommandQueue(own_queue);
  }
};

/// A user event. Commands that wait for one are recorded when it is set, so a recording needs none.
struct Gate {
  enum class State : uint8_t { Closed, Open, Failed } state = State::Closed;
};
using Gates = std::vector<std::shared_ptr<Gate>>;

struct EventState {
  Gates gates;
  bool is_user_event = false, seen_complete = false;
  Ticket ticket;
};

struct QueueState {
  std::shared_ptr<ContextState> context;
  bool in_order = true;
  Gates gates_of_all, gates_of_barriers;
  Ticket ticket;
};

/// The host's view of a region.
struct HostRows {
  const void *start = nullptr;
  uint64_t row_pitch = 0, slice_pitch = 0; ///< Zero where there is no space between.
};

/// Memory that the host can change at any time. A hash of each page shows where it has.
struct Watch {
  HostRows rows;
  uint64_t span = 0;
  std::vector<uint64_t> hashes;
  cl_event unsettled = nullptr; ///< Of a command that writes it, and that could not be waited for.
  ~Watch() {
    if (unsettled) next.clReleaseEvent(unsettled);
  }
};

struct MemoryState {
  struct Mapping {
    Region region;
    HostRows rows;
    bool writable;
  };
  Memory described;
  cl_mem handle = nullptr;
  void *svm = nullptr;
  bool is_unified = false; ///< `svm` is from cl_intel_unified_shared_memory.
  std::shared_ptr<ContextState> context;
  std::shared_ptr<MemoryState> parent;
  std::unique_ptr<Watch> watch; ///< Only without a parent.
  std::multimap<const void *, Mapping> mappings;
  bool starts_unknown = false; ///< It was neither filled nor cleared, so it is unlike a replay's where nobody writes.
  Ticket ticket;

  MemoryState &root() { return parent ? parent->root() : *this; }
  uint64_t offset_in_root() const { return parent ? described.offset + parent->offset_in_root() : 0; }
};

struct SamplerState {
  Ticket ticket;
};

struct ProgramState {
  std::optional<std::string> source;
  /// How to make it again. Holds its sources.
  std::optional<Program> recipe;
  std::shared_ptr<Ticket> built;
};

struct KernelState {
  std::string name;
  std::shared_ptr<ProgramState> program;
  std::shared_ptr<Ticket> build;
  Launch launch; ///< With the arguments as they are now.
  std::vector<std::shared_ptr<MemoryState>> memories;
  std::vector<std::shared_ptr<SamplerState>> samplers;
  std::vector<bool> is_set;
  size_t unset = 0;
  Ticket ticket;
};

/// Finds the state of a handle, and keeps it for as long as the program holds a reference.
template <class Handle, class State> class Registry {
public:
  void add(Handle handle, const std::shared_ptr<State> &state) {
    entries_[handle] = {state, state, 1};
    if (entries_.size() < sweep_at_) return;
    std::erase_if(entries_, [](const auto &entry) { return entry.second.known.expired(); });
    sweep_at_ = 2 * entries_.size() + 64;
  }
  std::shared_ptr<State> find(Handle handle) const {
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second.held ? found->second.held : found->second.known.lock();
  }
  /// A program can come by a handle again after its last release, through a query of an object that needs it.
  void retain(Handle handle) {
    const auto found = entries_.find(handle);
    if (found == entries_.end()) return;
    found->second.held = found->second.known.lock();
    ++found->second.references;
  }
  void release(Handle handle) {
    const auto found = entries_.find(handle);
    if (found == entries_.end() || !found->second.references) return;
    if (--found->second.references) return;
    const auto last = std::move(found->second.held);
    if (last.use_count() <= 1) entries_.erase(found);
  }
  std::vector<Handle> held() const {
    std::vector<Handle> handles;
    for (const auto &[handle, entry] : entries_)
      if (entry.held) handles.push_back(handle);
    return handles;
  }

private:
  struct Entry {
    std::shared_ptr<State> held;
    std::weak_ptr<State> known;
    size_t references;
  };
  std::unordered_map<Handle, Entry> entries_;
  size_t sweep_at_ = 64;
};

} // namespace runnel::capture::record
