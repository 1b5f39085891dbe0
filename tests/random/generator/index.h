#pragma once

#include "type.h"

namespace runnel::random_kernels {

/// An integer expression with bounds on its value. The operators below never overflow a signed type: where that could
/// happen they compute in the unsigned one, which wraps.
struct Index {
  std::string text;
  Type type;
  Wide low, high;

  bool within(Wide first, Wide last) const { return low >= first && high <= last; }
};

/// `value`, wrapped into a scalar integer type.
std::string integer_literal(Wide value, Type type);
Index constant(Wide value, Type type = int_type);
Index cast(const Index &index, Type type);

// The result has the promoted type of the left operand.
Index operator+(const Index &left, const Index &right);
Index operator-(const Index &left, const Index &right);
/// `right` is small and not negative.
Index operator*(const Index &left, const Index &right);
/// `right` is positive.
Index operator/(const Index &left, const Index &right);
/// `right` is positive.
Index operator%(const Index &left, const Index &right);
Index operator&(const Index &left, int mask);
Index operator^(const Index &left, int mask);
Index minimum(const Index &left, const Index &right);
Index maximum(const Index &left, const Index &right);

} // namespace runnel::random_kernels
