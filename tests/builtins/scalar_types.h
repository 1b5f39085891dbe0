#pragma once

#include <array>
#include <ostream>
#include <vector>

namespace runnel::test {

/// Holds every value of every OpenCL scalar type exactly.
using Exact = long double;

struct Type {
  enum Kind { Signed, Unsigned, Real };

  const char *name;
  Kind kind;
  int bits;

  bool is_real() const { return kind == Real; }
  int digits() const;
  int max_exponent() const;
  /// The finite extremes.
  Exact lowest() const;
  Exact highest() const;
  Exact ulp_at(Exact x) const;
  /// For a real type. `to_integer` gives the direction.
  Exact rounded(Exact x, Exact (*to_integer)(Exact) = nullptr) const;
  /// For an integer type: the value with the same low bits.
  Exact wrapped(__int128 x) const;
  /// Endless if a NaN, the sign of an exact zero or an integer is wrong.
  double error_in_ulps(Exact actual, Exact expected) const;

  void store(Exact x, char *bytes) const;
  Exact load(const char *bytes) const;

  std::vector<Exact> edge_cases() const;
};

constexpr Type half_type{"half", Type::Real, 16}, float_type{"float", Type::Real, 32},
    double_type{"double", Type::Real, 64}, int_type{"int", Type::Signed, 32}, uint_type{"uint", Type::Unsigned, 32};
constexpr std::array real_types{half_type, float_type, double_type};
constexpr std::array integer_types{Type{"char", Type::Signed, 8},
                                   Type{"uchar", Type::Unsigned, 8},
                                   Type{"short", Type::Signed, 16},
                                   Type{"ushort", Type::Unsigned, 16},
                                   int_type,
                                   uint_type,
                                   Type{"long", Type::Signed, 64},
                                   Type{"ulong", Type::Unsigned, 64}};

inline std::ostream &operator<<(std::ostream &stream, const Type &type) { return stream << type.name; }

std::vector<Type> all_types();
Type integer_type(Type::Kind kind, int bits);

} // namespace runnel::test
