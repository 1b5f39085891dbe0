#pragma once

#include <string>

namespace runnel::simd {

/// How work-items map to lanes. The work-items that run together are a tile of `columns` by `rows` parts, and each
/// part is one vector of `lanes` neighbours. Several parts hide latency and share loads.
struct Layout {
  /// As a column_dimension: the lanes follow local linear ids, across the ends of rows.
  static constexpr unsigned linear = 3;

  unsigned column_dimension = 0;
  unsigned row_dimension = 1;
  unsigned lanes = 1;
  unsigned columns = 1;
  unsigned rows = 1;
  bool runs_down = false;   ///< The tiles run column by column, and not row by row.
  bool refills = false;     ///< See Options::refills.
  bool is_interior = false; ///< Groups at the edges have another.
  bool may_grow = false;    ///< The budgets and the group leave room for more parts.

  bool operator==(const Layout &) const = default;

  unsigned parts() const { return columns * rows; }
  unsigned row_length() const { return lanes * columns; }
  unsigned width() const { return lanes * parts(); }
  bool is_scalar() const { return lanes == 1; }
  unsigned column_of(unsigned part) const { return part % columns; }
  unsigned row_of(unsigned part) const { return part / columns; }

  std::string describe() const {
    if (is_scalar()) return "scalar";
    const auto along = [](unsigned dimension) {
      return dimension == linear ? std::string(" by linear id") : std::string(" along ") + "xyz"[dimension];
    };
    std::string text = std::to_string(columns) + "x" + std::to_string(lanes) + " lanes" + along(column_dimension);
    if (rows > 1)
      text += ", " + std::to_string(rows) + " rows" + along(row_dimension) + (runs_down ? ", with panels" : "");
    if (refills) text += ", refilled";
    return is_interior ? text + ", away from the edges" : text;
  }
};

} // namespace runnel::simd
