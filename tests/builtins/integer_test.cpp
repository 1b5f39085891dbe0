#include "expression_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

namespace runnel::test {
namespace {

/// A reference in whole numbers a, b and c, whose result wraps to the type.
#define WHOLE(type, ...)                                                                                               \
  type, REFERENCE([&]([[maybe_unused]] __int128 a, [[maybe_unused]] __int128 b, [[maybe_unused]] __int128 c) {         \
    return (type).wrapped(__VA_ARGS__);                                                                                \
  }(static_cast<__int128>(x), static_cast<__int128>(y), static_cast<__int128>(z)))

__int128 saturated(const Type &type, __int128 value) {
  return std::clamp(value, static_cast<__int128>(type.lowest()), static_cast<__int128>(type.highest()));
}

/// Wraps to 128 bits, which only two ulongs need.
__int128 product(__int128 a, __int128 b) { return static_cast<__int128>(static_cast<unsigned __int128>(a) * b); }

__int128 multiply_add_saturated(const Type &type, __int128 a, __int128 b, __int128 c) {
  const bool wrapped = type.kind == Type::Unsigned && product(a, b) >> 64 != 0;
  return wrapped ? -1 : saturated(type, product(a, b) + c);
}

uint64_t low_bits(__int128 value, int count) { return value & ((__int128{1} << count) - 1); }

uint64_t reversed(__int128 value, int bits) {
  uint64_t result = 0;
  for (int i = 0; i < bits; i++) result = result << 1 | low_bits(value >> i, 1);
  return result;
}

__int128 rotated(__int128 value, int count, int bits) {
  const __int128 pattern = low_bits(value, bits);
  return pattern << count | pattern >> (bits - count);
}

std::vector<Expression> integer_functions(const Type &type) {
  const Type unsigned_type = integer_type(Type::Unsigned, type.bits);
  const int bits = type.bits;
  return {
      {"abs(x)", WHOLE(unsigned_type, a < 0 ? -a : a)},
      {"abs_diff(x, y)", WHOLE(unsigned_type, a < b ? b - a : a - b)},
      {"add_sat(x, y)", WHOLE(type, saturated(type, a + b))},
      {"sub_sat(x, y)", WHOLE(type, saturated(type, a - b))},
      {"hadd(x, y)", WHOLE(type, (a + b) >> 1)},
      {"rhadd(x, y)", WHOLE(type, (a + b + 1) >> 1)},
      {"clamp(x, min(y, z), max(y, z))", WHOLE(type, std::clamp(a, std::min(b, c), std::max(b, c)))},
      {"clz(x)", WHOLE(type, bits - std::bit_width(low_bits(a, bits)))},
      {"ctz(x)", WHOLE(type, std::min(bits, std::countr_zero(low_bits(a, bits))))},
      {"popcount(x)", WHOLE(type, std::popcount(low_bits(a, bits)))},
      {"rotate(x, y)", WHOLE(type, rotated(a, b & (bits - 1), bits))},
      {"mul_hi(x, y)", WHOLE(type, product(a, b) >> bits)},
      {"mad_hi(x, y, z)", WHOLE(type, (product(a, b) >> bits) + c)},
      {"mad_sat(x, y, z)", WHOLE(type, multiply_add_saturated(type, a, b, c))},
      {"bitselect(x, y, z)", WHOLE(type, (a & ~c) | (b & c))},
      {"bit_reverse(x)", WHOLE(type, reversed(a, bits))},
  };
}

std::vector<Expression> bit_fields(const Type &type, int offset, int count) {
  const Type signed_type = integer_type(Type::Signed, type.bits),
             unsigned_type = integer_type(Type::Unsigned, type.bits);
  const std::string field = std::to_string(offset) + ", " + std::to_string(count) + ")";
  const __int128 mask = __int128{low_bits(-1, count)} << offset, sign = (__int128{1} << count) >> 1;
  return {
      {"bitfield_insert(x, y, " + field, WHOLE(type, (a & ~mask) | (b << offset & mask))},
      {"bitfield_extract_unsigned(x, " + field, WHOLE(unsigned_type, low_bits(a >> offset, count))},
      {"bitfield_extract_signed(x, " + field, WHOLE(signed_type, (low_bits(a >> offset, count) ^ sign) - sign)},
  };
}

class Integers : public testing::TestWithParam<Type> {};

TEST_P(Integers, MatchWholeNumbers) {
  const Type type = GetParam();
  std::vector<Expression> expressions = integer_functions(type);
  for (const auto &[offset, count] : {std::pair{0, 0}, {0, type.bits}, {type.bits, 0}, {3, 4}, {type.bits - 1, 1}})
    std::ranges::move(bit_fields(type, offset, count), std::back_inserter(expressions));
  if (type.bits < 64) {
    const Type wide = integer_type(type.kind, type.bits * 2);
    const std::string low = std::string("WIDE(as_") + integer_type(Type::Unsigned, type.bits).name + ")(y)";
    expressions.push_back({"upsample(x, " + low + ")", WHOLE(wide, a << type.bits | low_bits(b, type.bits))});
  }
  if (type.bits == 32) expressions.push_back({"mad24(x >> 8, y >> 8, z)", WHOLE(type, (a >> 8) * (b >> 8) + c)});

  ExpressionCheck check(type);
  check.options = "-cl-std=CL3.0";
  for (const int width : {1, 3}) {
    check.width = width;
    EXPECT_EQ(check.failures(expressions), "");
  }
}

INSTANTIATE_TEST_SUITE_P(, Integers, testing::ValuesIn(integer_types), testing::PrintToStringParamName());

template <class X, class Y> __int128 dot_of_bytes(__int128 a, __int128 b) {
  __int128 sum = 0;
  for (int shift = 0; shift < 32; shift += 8) sum += static_cast<X>(a >> shift) * static_cast<Y>(b >> shift);
  return sum;
}

TEST(IntegerDotProducts, TakeEachOperandsSign) {
  ExpressionCheck check(uint_type);
  check.options = "-cl-std=CL3.0";
  EXPECT_EQ(check.failures({
                {"dot_4x8packed_ss_int(x, y)", WHOLE(int_type, dot_of_bytes<int8_t, int8_t>(a, b))},
                {"dot_4x8packed_us_int(x, y)", WHOLE(int_type, dot_of_bytes<uint8_t, int8_t>(a, b))},
                {"dot(as_char4(x), as_uchar4(y))", WHOLE(int_type, dot_of_bytes<int8_t, uint8_t>(a, b))},
                {"dot_acc_sat_4x8packed_uu_uint(x, y, z)",
                 WHOLE(uint_type, saturated(uint_type, dot_of_bytes<uint8_t, uint8_t>(a, b) + c))},
                {"dot_acc_sat_4x8packed_su_int(x, y, z)",
                 WHOLE(int_type, saturated(int_type, dot_of_bytes<int8_t, uint8_t>(a, b) + static_cast<int32_t>(c)))},
            }),
            "");
}

} // namespace
} // namespace runnel::test
