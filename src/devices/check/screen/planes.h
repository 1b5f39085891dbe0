#pragma once

#include "devices/check/launch/objects.h"
#include "protocol/screen.h"

namespace runnel::check {

/// Memory that a launch borrows. Throws std::bad_alloc.
class Scratch {
public:
  Scratch() = default;
  Scratch(size_t size, Contents contents);

  std::byte *data() const { return memory_.get(); }
  size_t size() const { return size_; }

private:
  struct GiveBack {
    size_t size;
    void operator()(std::byte *memory) const;
  };

  std::unique_ptr<std::byte, GiveBack> memory_{nullptr, GiveBack{0}};
  size_t size_ = 0;
};

/// What one pass of a screen keeps for a buffer or an image: its planes, and its old contents if it may be written.
class Planes {
public:
  struct Wanted {
    size_t granule;
    bool is_written;
    size_t ledger_cell; ///< In bytes, or 0.
    bool has_stamps, has_unset;
  };

  Planes(const LiveObject &object, const Wanted &wanted);

  const Scratch &operator[](Plane plane) const { return planes_[static_cast<size_t>(plane)]; }
  /// Of the states in its ledger.
  uint64_t sum() const;
  /// Notes which bytes the pass has written for the first time.
  void commit() const;
  void roll_back() const;

private:
  Scratch &at(Plane plane) { return planes_[static_cast<size_t>(plane)]; }
  void mark_unset();

  const LiveObject &object_;
  Wanted wanted_;
  std::array<Scratch, plane_count> planes_;
  Scratch old_contents_;
  size_t first_unset_ = 0, end_of_unset_ = 0; ///< In cells.
};

} // namespace runnel::check
