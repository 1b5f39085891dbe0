#include "scalar_types.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>

namespace runnel::test {
namespace {

template <class T> void store_as(T value, char *bytes) { std::memcpy(bytes, &value, sizeof value); }

template <class T> T load_as(const char *bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::vector<Exact> real_edge_cases(const Type &type) {
  constexpr Exact pi = std::numbers::pi_v<Exact>;
  const Exact top = ldexpl(1, type.max_exponent()), epsilon = type.ulp_at(1), least = type.ulp_at(0);
  std::vector<Exact> values{NAN};
  for (const Exact x : {0.0L,
                        least,
                        2 / top - least,
                        2 / top,
                        epsilon,
                        0.5L - epsilon / 4,
                        0.5L,
                        1 - epsilon / 2,
                        1.0L,
                        1 + epsilon,
                        1.5L,
                        2.0L,
                        2.5L,
                        3.0L,
                        9.0L,
                        10.0L,
                        pi / 2,
                        pi,
                        1 / epsilon - 0.5L,
                        1 / epsilon + 1,
                        2 / epsilon,
                        top,
                        type.highest(),
                        HUGE_VALL})
    values.insert(values.end(), {type.rounded(x), -type.rounded(x)});
  return values;
}

} // namespace

int Type::digits() const { return !is_real() ? bits - (kind == Signed) : bits == 16 ? 11 : bits == 32 ? 24 : 53; }
int Type::max_exponent() const { return (1 << (bits - digits() - 1)) - 1; }
Exact Type::lowest() const { return kind == Unsigned ? 0 : -highest() - (kind == Signed); }
Exact Type::highest() const { return is_real() ? ldexpl(2 - ulp_at(1), max_exponent()) : ldexpl(1, digits()) - 1; }

Exact Type::ulp_at(Exact x) const {
  return ldexpl(1, std::clamp(ilogbl(x), 1 - max_exponent(), max_exponent()) + 1 - digits());
}

Exact Type::rounded(Exact x, Exact (*to_integer)(Exact)) const {
  if (!std::isfinite(x)) return x;
  if (!to_integer) to_integer = rintl;
  const Exact result = to_integer(x / ulp_at(x)) * ulp_at(x);
  if (fabsl(result) <= highest()) return result;
  const bool rounds_outwards = to_integer(copysignl(0.75L, x)) != 0;
  return copysignl(rounds_outwards ? HUGE_VALL : highest(), x);
}

Exact Type::wrapped(__int128 x) const {
  const uint64_t at_top = static_cast<uint64_t>(x) << (64 - bits);
  if (kind == Signed) return static_cast<int64_t>(at_top) >> (64 - bits);
  return at_top >> (64 - bits);
}

double Type::error_in_ulps(Exact actual, Exact expected) const {
  if (!is_real()) return actual == expected ? 0 : INFINITY;
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) == std::isnan(expected) ? 0 : INFINITY;
  if (actual == expected) return std::signbit(actual) == std::signbit(expected) ? 0 : INFINITY;
  const Exact overflow = ldexpl(2, max_exponent());
  const Exact difference = std::clamp(actual, -overflow, overflow) - std::clamp(expected, -overflow, overflow);
  return static_cast<double>(fabsl(difference) / ulp_at(expected));
}

void Type::store(Exact x, char *bytes) const {
  if (!is_real()) {
    const auto value = static_cast<__int128>(x);
    std::memcpy(bytes, &value, bits / 8);
  } else if (bits == 16) {
    store_as(static_cast<_Float16>(x), bytes);
  } else if (bits == 32) {
    store_as(static_cast<float>(x), bytes);
  } else {
    store_as(static_cast<double>(x), bytes);
  }
}

Exact Type::load(const char *bytes) const {
  if (is_real())
    return bits == 16 ? load_as<_Float16>(bytes) : bits == 32 ? load_as<float>(bytes) : load_as<double>(bytes);
  uint64_t value = 0;
  std::memcpy(&value, bytes, bits / 8);
  return wrapped(value);
}

std::vector<Exact> Type::edge_cases() const {
  if (is_real()) return real_edge_cases(*this);
  const __int128 middle = __int128{1} << (bits - 1);
  return {0, 1, 2, wrapped(-1), wrapped(-2), wrapped(middle - 1), wrapped(middle), wrapped(middle + 1), Exact(bits)};
}

std::vector<Type> all_types() {
  std::vector<Type> types(integer_types.begin(), integer_types.end());
  types.insert(types.end(), real_types.begin(), real_types.end());
  return types;
}

Type integer_type(Type::Kind kind, int bits) {
  return *std::ranges::find_if(integer_types, [&](const Type &type) { return type.kind == kind && type.bits == bits; });
}

} // namespace runnel::test
