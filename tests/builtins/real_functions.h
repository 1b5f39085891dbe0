#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace runnel::test {

using Exact = long double;

/// A math built-in with a reference for it, and the error that the specification allows.
struct RealFunction {
  enum Operands { One, Two, WithInt };

  const char *name;
  Operands operands;
  double ulps;      ///< For float and double. 0.5 means correctly rounded.
  double half_ulps; ///< For half.
  Exact (*reference)(Exact x, Exact y);
};

std::span<const RealFunction> real_functions();

/// An IEEE 754 format.
struct Format {
  const char *name;
  int digits;
  int max_exponent;

  Exact rounded(Exact x) const;
  /// Endless if a NaN or the sign of an exact zero is wrong.
  double error_in_ulps(Exact actual, Exact expected) const;
};

constexpr Format half_format{"half", 11, 15}, float_format{"float", 24, 127}, double_format{"double", 53, 1023};

struct Operands {
  Exact x, y;
};

/// Every pair of edge cases, then seeded values from the whole range and from where functions change their ways.
std::vector<Operands> sample_operands(const RealFunction &function, const Format &format, size_t random_count);

} // namespace runnel::test
