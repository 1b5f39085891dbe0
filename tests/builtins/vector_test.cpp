#include "expression_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace runnel::test {
namespace {

Exact length(Exact x, Exact y, Exact z) { return sqrtl(x * x + y * y + z * z); }

/// The first component.
Exact normalized(Exact x, Exact y, Exact z) {
  const auto direction = [](Exact part) { return std::isinf(part) ? copysignl(1, part) : 0 * part; };
  if (std::isinf(length(x, y, z))) return normalized(direction(x), direction(y), direction(z));
  return length(x, y, z) == 0 ? x : x / length(x, y, z);
}

class Vectors : public testing::TestWithParam<Type> {
protected:
  ExpressionCheck check_with_points(size_t random_count) const {
    ExpressionCheck check(type, random_count);
    check.preamble = std::string("typedef ") + type.name + "3 Point; typedef " + type.name + "4 Quad;";
    return check;
  }

  const Type type = GetParam();
};

TEST_P(Vectors, LengthsNeitherOverflowNorUnderflow) {
  ExpressionCheck check = check_with_points(5000);
  for (const Exact x : type.edge_cases()) check.operands.push_back({x, x, x});
  EXPECT_EQ(check.failures({
                {"length((Point)(x, y, z))", type, REFERENCE(length(x, y, z)), 1.75},
                {"distance((Quad)(x, y, 0, 1), (Quad)(0, 0, z, 1))", type, REFERENCE(length(x, y, z)), 4},
                {"normalize((Point)(x, y, z)).x", type, REFERENCE(normalized(x, y, z)), 4},
                {"normalize(x)", type, REFERENCE(normalized(x, 0, 0))},
            }),
            "");
}

TEST_P(Vectors, ProductsAndBlends) {
  ExpressionCheck check = check_with_points(0);
  check.operands = {{1, 2, 3}, {-4, 7, 0.5}, {9, -3, -8}, {0.25, 5, 6}, {-0.5, 2, 1}};
  EXPECT_EQ(check.failures({
                {"dot((Quad)(x, y, z, 1), (Quad)(2, 3, 5, 7))", type, REFERENCE(2 * x + 3 * y + 5 * z + 7)},
                {"dot(cross((Point)(x, y, z), (Point)(2, 3, 5)), (Point)(1, 2, 4))", type, REFERENCE(2 * x - 3 * y + z),
                 0, 0},
                {"mix((Point)x, (Point)y, (T)0.25f).z", type, REFERENCE(x + (y - x) / 4)},
                {"smoothstep((T)0, (T)1, x)", type,
                 REFERENCE(x < 0   ? 0
                           : x > 1 ? 1
                                   : x * x * (3 - 2 * x))},
                {"degrees(x)", type, REFERENCE(x * 180 / M_PIl), 2},
                {"radians(x)", type, REFERENCE(x * M_PIl / 180), 2},
            }),
            "");
}

TEST_P(Vectors, TestsGiveOneForScalarsAndAllOnesForVectors) {
  const Type mask_type = integer_type(Type::Signed, type.bits);
  const Exact smallest_normal = ldexpl(2, -type.max_exponent());
  ExpressionCheck check(type, 100);
  for (const int width : {1, 4}) {
    check.width = width;
    const Type truth = width == 1 ? int_type : mask_type;
    const int yes = width == 1 ? 1 : -1;
    const std::string as_mask = std::string("WIDE(convert_") + mask_type.name + ")";
    EXPECT_EQ(check.failures({
                  {"isequal(x, y)", truth, REFERENCE(yes * (x == y))},
                  {"isnotequal(x, y)", truth, REFERENCE(yes * (x != y))},
                  {"islessequal(x, y)", truth, REFERENCE(yes * (x <= y))},
                  {"islessgreater(x, y)", truth, REFERENCE(yes * std::islessgreater(x, y))},
                  {"isunordered(x, y)", truth, REFERENCE(yes * std::isunordered(x, y))},
                  {"isinf(x)", truth, REFERENCE(yes * std::isinf(x))},
                  {"isnormal(x)", truth, REFERENCE(yes * (std::isfinite(x) && fabsl(x) >= smallest_normal))},
                  {"signbit(x)", truth, REFERENCE(yes * std::signbit(x))},
                  {"select(x, y, " + as_mask + "(isgreater(x, z)))", type, REFERENCE(x > z ? y : x)},
                  {"sign(x)", type,
                   REFERENCE(std::isnan(x) ? 0
                             : x == 0      ? x
                                           : copysignl(1, x))},
                  {"step(x, y)", type, REFERENCE(y < x ? 0 : 1)},
                  {"clamp(x, (T)-1, (T)2)", type, REFERENCE(fminl(fmaxl(x, -1), 2))},
              }),
              "");
  }
}

INSTANTIATE_TEST_SUITE_P(, Vectors, testing::ValuesIn(real_types), testing::PrintToStringParamName());

TEST(Shuffles, UseOnlyTheMasksLowBits) {
  const auto index = [](Exact x, unsigned size) { return static_cast<unsigned>(x) % size; };
  EXPECT_EQ(ExpressionCheck(uint_type, 200)
                .failures({
                    {"shuffle((uint4)(10, 11, 12, 13), (uint2)(y, x)).y", uint_type, REFERENCE(10 + index(x, 4))},
                    {"shuffle2((float2)(0, 1), (float2)(2, 3), (uint8)(x)).s7", float_type, REFERENCE(index(x, 4))},
                    {"any(as_int3((uint3)(x, y, z)))", int_type, REFERENCE(std::max({x, y, z}) >= 0x1p31)},
                    {"all(as_int8((uint8)((uint4)x, y, y, y, z)))", int_type, REFERENCE(std::min({x, y, z}) >= 0x1p31)},
                }),
            "");
}

} // namespace
} // namespace runnel::test
