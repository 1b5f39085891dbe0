#pragma once

#include "devices/check/shadow/footprint.h"
#include "devices/check/shadow/timeline.h"

#include <functional>

namespace runnel::check {

/// One access, as the shadow remembers it, in 7 bytes. Zero is none.
class Trace {
public:
  Trace() = default;
  explicit Trace(uint64_t bits) : bits_(bits) {}
  Trace(Stamp stamp, const Site &site, bool writes)
      : bits_(stamp << 16 | site.slot << 3 | (site.is_atomic || site.is_guess ? atomic_bit : 0) |
              (writes ? write_bit : 0)) {}

  explicit operator bool() const { return bits_ != 0; }
  bool operator==(const Trace &) const = default;
  uint64_t bits() const { return bits_; }
  Stamp stamp() const { return bits_ >> 16; }
  uint16_t slot() const { return bits_ >> 3 & ((1 << Site::slot_bits) - 1); }
  bool writes() const { return bits_ & write_bit; }
  bool is_atomic() const { return bits_ & atomic_bit; }
  bool is_plain_write() const { return kind() == write_bit; }
  unsigned kind() const { return bits_ & (write_bit | atomic_bit); }
  /// Whether this write, or an earlier one of the launch, gave the bytes a new value.
  bool changed() const { return bits_ & changed_bit; }
  /// The same bit, of a read or an atomic: a later write stands for it, unless one of the same value races with that.
  bool is_overwritten() const { return changed(); }
  Trace with_change(bool changed) const { return Trace(bits_ | (changed ? changed_bit : 0)); }

private:
  static constexpr uint64_t write_bit = 1, atomic_bit = 2, changed_bit = 4;
  uint64_t bits_ = 0;
};

/// Finds the races of one launch, on the one thread that runs it.
///
/// A cell holds the last plain write of 4 bytes and two reads or atomics, and so takes 6 times their size. A page on
/// which some access takes less than whole words gets a cell for each byte. Beyond 4 MiB of those, global memory keeps
/// just the strongest trace of each byte, which is 7 times its size.
class RaceDetector {
public:
  struct Page;
  struct Directory;
  /// Remembers where an object's last access fell.
  struct Cursor {
    ByteKey number = ~ByteKey{0};
    Directory *directory = nullptr;
  };
  struct Access {
    ByteKey key;
    size_t size;
    Trace trace;
    unsigned item;
    bool is_local;
    /// For a plain write: the memory, and its new contents unless those are unknown.
    std::byte *memory = nullptr;
    const std::byte *value = nullptr;
  };
  using Report = std::function<void(const Access &access, ByteKey byte, Trace earlier)>;

  RaceDetector(const Timeline &timeline, const KernelMap &map, bool same_value_races, Report report);
  ~RaceDetector();

  void check(Cursor &cursor, const Access &access);
  /// Of all keys below `end`.
  Footprint footprint(ByteKey end) const;

private:
  struct Cell;

  Page &page_at(Cursor &cursor, ByteKey key);
  Page &find_page(Cursor &cursor, ByteKey key);
  void check_any(Cursor &cursor, const Access &access);
  void split(Page &page, bool is_local);
  void check_bytes(Page &page, const Access &access, size_t done, size_t count);
  template <size_t width> void update(Cell &cell, const Access &access, size_t done);
  void remember(Cell &cell, const Access &access) const;
  bool conflict(Trace earlier, Trace later) const;

  const Timeline &timeline_;
  const KernelMap &map_;
  const bool same_value_races_;
  Report report_;
  std::map<ByteKey, std::unique_ptr<Directory>> directories_;
  size_t byte_pages_ = 0;
};

} // namespace runnel::check
