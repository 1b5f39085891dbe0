#include "expression_check.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace runnel::test {
namespace {

struct Rounding {
  const char *suffix;
  Exact (*to_integer)(Exact);
};
const Rounding roundings[] = {{"", nullptr}, {"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}};

void add_conversions(const Type &from, const Type &to, const std::string &width, std::vector<Expression> &expressions) {
  const std::string name = "convert_" + std::string(to.name) + width;
  for (const Rounding &rounding : roundings) {
    const std::string call = std::string(rounding.suffix) + "(x)";
    if (to.is_real()) {
      expressions.push_back({name + call, to, REFERENCE(to.rounded(x, rounding.to_integer))});
      continue;
    }
    const auto whole = rounding.to_integer ? rounding.to_integer : truncl;
    const auto saturated = [=](Exact x) { return std::isnan(x) ? 0 : std::clamp(whole(x), to.lowest(), to.highest()); };
    expressions.push_back({name + std::string("_sat").append(call), to, REFERENCE(saturated(x))});
    if (from.is_real())
      expressions.push_back({name + call, to, REFERENCE(only_if(saturated(x) == whole(x), whole(x)))});
    else
      expressions.push_back({name + call, to, REFERENCE(to.wrapped(static_cast<__int128>(x)))});
  }
}

/// With the values of `from` around each other type's limits, and around ties between its values.
ExpressionCheck around_limits(const Type &from) {
  ExpressionCheck check(from, 0);
  check.operands.clear();
  std::vector<Exact> centres = from.edge_cases();
  for (const Type &other : all_types()) {
    centres.insert(centres.end(), {other.lowest(), other.highest(), other.highest() + 0.5L});
    if (!other.is_real()) continue;
    for (const Exact x : {0.0L, 1.0L, other.highest(), 0x1p30L, -0x1p62L}) centres.push_back(x + other.ulp_at(x) / 2);
  }
  for (const Exact centre : centres)
    for (int step = -2; step <= 2; step++) {
      if (from.is_real())
        check.operands.push_back({from.rounded(step ? centre + step * from.ulp_at(centre) : centre), 0, 0});
      else
        check.operands.push_back({std::clamp(truncl(centre) + step, from.lowest(), from.highest()), 0, 0});
    }
  ValueSampler sampler(from);
  for (int i = 0; i < 1000; i++) check.operands.push_back({sampler.any(), 0, 0});
  return check;
}

class Conversions : public testing::TestWithParam<Type> {};

TEST_P(Conversions, RoundAndSaturate) {
  ExpressionCheck check = around_limits(GetParam());
  for (const int width : {1, 2}) {
    check.width = width;
    std::vector<Expression> expressions;
    for (const Type &to : all_types()) add_conversions(GetParam(), to, width == 1 ? "" : "2", expressions);
    EXPECT_EQ(check.failures(expressions), "");
  }
}

INSTANTIATE_TEST_SUITE_P(, Conversions, testing::ValuesIn(all_types()), testing::PrintToStringParamName());

TEST(HalfStorage, RoundsOnceOnTheWayThroughMemory) {
  for (const Type &from : {float_type, double_type}) {
    ExpressionCheck check = around_limits(from);
    check.width = 3;
    std::vector<Expression> expressions;
    for (const Rounding &rounding : roundings) {
      const std::string store = std::string("_half3") + rounding.suffix;
      const auto reference = REFERENCE(half_type.rounded(x, rounding.to_integer));
      expressions.push_back(
          {"({ half h[8]; vstore" + store + "(x, 1, h); vload_half3(0, h + 3); })", float_type, reference});
      expressions.push_back({"({ half4 h[2]; vstorea" + store + "(x, 1, (half *)h); vloada_half3(0, (half *)&h[1]); })",
                             float_type, reference});
    }
    EXPECT_EQ(check.failures(expressions), "");
  }
}

} // namespace
} // namespace runnel::test
