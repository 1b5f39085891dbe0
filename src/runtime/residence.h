#pragma once

#include "runtime/device.h"

#include <map>
#include <mutex>

namespace runnel {

/// The copies of one memory object, and which of them hold the latest value of each byte. A null `space` is the host.
class Residence {
public:
  struct Range {
    size_t begin;
    size_t end;
  };
  /// When to have a device pin the home, which makes moves faster but takes as long as several of them.
  enum class Pin : uint8_t { Never, WhenMovedOften, WhenMapped };

  Residence(std::span<std::byte> home, bool has_contents, Pin pin);

  /// Of the first byte. Throws CL_MEM_OBJECT_ALLOCATION_FAILURE if a new copy does not fit.
  std::byte *address_in(DeviceMemory *space);
  bool is_current_in(DeviceMemory *space, Range range);
  /// Moves the bytes that are stale there, and returns when they have arrived. Throws, once, if they are lost.
  void fetch(DeviceMemory *space, Range range);
  /// Makes all other copies of these bytes stale.
  void claim(DeviceMemory *space, Range range);
  void note_map(DeviceMemory &space);

private:
  /// A bit for each entry of copies_.
  using Holders = uint64_t;
  using Runs = std::map<size_t, Holders>;
  struct Copy {
    DeviceMemory *space;
    std::unique_ptr<Allocation> allocation;
  };

  size_t index_of(DeviceMemory *space);
  std::byte *address_of(size_t index);
  Runs::iterator split_at(size_t offset);
  void merge_equal_runs(Range range);
  /// Fails if all the holders are lost.
  bool bring_home(Range range, Holders holders);
  void note_move(DeviceMemory &space, size_t bytes);
  void pin_for(DeviceMemory &space);

  std::span<std::byte> home_;
  std::mutex mutex_;
  Pin pin_;
  size_t bytes_moved_ = 0;
  std::unique_ptr<Allocation> pinned_;
  std::vector<Copy> copies_; ///< The host's first.
  Runs runs_;                ///< By their first byte. The last entry marks the end.
};

} // namespace runnel
