#pragma once

#include "scalar_types.h"

#include <random>

namespace runnel::test {

struct Operands {
  Exact x, y, z;
};

/// Seeded values of one type, from its whole range and from where functions change their ways.
class ValueSampler {
public:
  explicit ValueSampler(const Type &type, uint64_t seed = 7) : type_(type), random_(seed) {}

  Exact between(Exact low, Exact high);
  /// Of either sign.
  Exact with_exponent(int low, int high);
  Exact any();
  /// Every pair of edge cases as x and y, then `random_count` others.
  std::vector<Operands> operands(size_t random_count);

private:
  Exact any_real();

  Type type_;
  std::mt19937_64 random_;
};

} // namespace runnel::test
