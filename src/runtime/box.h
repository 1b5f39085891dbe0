#pragma once

#include "runtime/command.h"

#include <algorithm>

/// Walking the boxes of bytes that copies and fills cover.
namespace runnel {

inline bool is_dense(const Place &place, const Size3 &region) {
  return (region[1] == 1 || place.row_pitch == region[0]) &&
         (region[2] == 1 || place.slice_pitch == region[0] * region[1]);
}

/// From the box's first byte to its last, gaps included.
inline size_t extent_of(const Place &place, const Size3 &region) {
  return region[0] + (region[1] - 1) * place.row_pitch + (region[2] - 1) * place.slice_pitch;
}

/// Part of one row of a box.
struct Stretch {
  size_t column;
  size_t row;
  size_t slice;
  size_t size;

  std::byte *in(const Place &place) const {
    return place.address + column + row * place.row_pitch + slice * place.slice_pitch;
  }
};

/// Covers bytes [begin, end) of the box, counted as if it had no gaps.
template <class Action> void for_each_stretch(const Size3 &region, size_t begin, size_t end, const Action &action) {
  const size_t rows_before = begin / region[0];
  for (Stretch at{begin % region[0], rows_before % region[1], rows_before / region[1], 0}; begin < end;
       begin += at.size) {
    at.size = std::min(region[0] - at.column, end - begin);
    action(at);
    at.column = 0;
    if (++at.row == region[1]) at.row = 0, ++at.slice;
  }
}

} // namespace runnel
