// Sub-group and work-group functions, against their definitions on the host, at whatever size sub-groups have.
#include "common/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <optional>
#include <random>

namespace runnel::test {
namespace {

template <class T> const char *type_name = nullptr;
template <> const char *type_name<cl_char> = "char";
template <> const char *type_name<cl_ushort> = "ushort";
template <> const char *type_name<cl_int> = "int";
template <> const char *type_name<cl_ulong> = "ulong";
template <> const char *type_name<float> = "float";
template <> const char *type_name<double> = "double";

/// One work-item's view of its group or sub-group. Those that do not make the call have no value.
template <class T> struct Team {
  std::vector<std::optional<T>> values;
  size_t own;
  size_t max_size;

  T fold(size_t begin, size_t end, T identity, const std::function<T(T, T)> &join) const {
    for (size_t i = begin; i < std::min(end, values.size()); i++)
      if (values[i]) identity = join(identity, *values[i]);
    return identity;
  }
  std::optional<T> at(size_t lane) const { return lane < values.size() ? values[lane] : std::nullopt; }
  /// A bit for each value that passes.
  uint64_t ballot(bool (*passes)(T) = [](T value) { return value > 0; }) const {
    uint64_t bits = 0;
    for (size_t i = 0; i < values.size(); i++) bits |= uint64_t{values[i] && passes(*values[i])} << i;
    return bits;
  }
  size_t first() const {
    return std::countr_zero(ballot([](T) { return true; }));
  }
};

template <class T> struct Case {
  std::string expression; ///< Of `x`, in OpenCL C.
  /// Nothing where the result is undefined.
  std::function<std::optional<T>(const Team<T> &)> expected;
};

enum class Callers : uint8_t { Group, SubGroup, PartOfSubGroup };

template <class T> std::string source_of(const std::vector<Case<T>> &cases, Callers callers) {
  std::string source = R"(
    kernel void run(global const T *in, global const uchar *calls, global T *out) {
      size_t n = get_global_size(0) * get_global_size(1);
      size_t i = get_group_id(0) * get_enqueued_local_size(0) * get_local_size(1) + get_local_linear_id();
      T x = in[i];
  )";
  if (callers == Callers::PartOfSubGroup) source += "if (!calls[i]) return;\n";
  for (const Case<T> &each : cases) source += "out[i] = " + each.expression + "; out += n;\n";
  return source + "}";
}

/// Two whole groups and a smaller one, in shapes that fill sub-groups, leave the last partly empty, and span rows.
std::vector<Range> ranges() {
  return {{{2 * 64 + 20, 1}, {64, 1}}, {{2 * 7 + 3, 5}, {7, 5}}, {{3, 1}, {1, 1}}, {{2 * 331 + 9, 1}, {331, 1}}};
}

template <class T>
void check_range(const Session &session, cl_kernel kernel, const std::vector<Case<T>> &cases, Callers callers,
                 const Range &range, std::mt19937 &random) {
  const size_t count = range.global[0] * range.global[1], group_size = range.local[0] * range.local[1];
  const size_t sub_group_size =
      info<size_t>(clGetKernelSubGroupInfo, kernel, session.device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                   2 * sizeof(size_t), range.local.data());
  // Small integers, so that real sums and products are exact in any order.
  std::vector<T> in(count);
  std::vector<cl_uchar> calls(count);
  for (T &value : in) value = static_cast<T>(static_cast<int>(random() % 5) - 2);
  for (cl_uchar &flag : calls) flag = callers != Callers::PartOfSubGroup || random() % 3;
  const Memory out = session.zeros<T>(count * cases.size());
  session.run(kernel, range, session.buffer(in), session.buffer(calls), out);
  const std::vector<T> results = session.read<T>(out);

  const size_t team_size = callers == Callers::Group ? group_size : sub_group_size;
  for (size_t i = 0; i < count; i++) {
    if (!calls[i]) continue;
    Team<T> team{{}, i % group_size % team_size, team_size};
    const size_t first = i - team.own, end = std::min({first + team_size, (i / group_size + 1) * group_size, count});
    for (size_t j = first; j < end; j++) team.values.push_back(calls[j] ? std::optional(in[j]) : std::nullopt);
    for (size_t c = 0; c < cases.size(); c++) {
      const std::optional<T> expected = cases[c].expected(team);
      if (!expected) continue;
      ASSERT_EQ(results[c * count + i], *expected)
          << cases[c].expression << " for " << type_name<T> << " at " << i << " in groups of " << group_size;
    }
  }
}

template <class T> void check_cases(const std::vector<Case<T>> &cases, Callers callers) {
  const Session session;
  const Kernel kernel =
      session.kernel(source_of(cases, callers), "run", std::string("-cl-std=CL3.0 -DT=") + type_name<T>);
  std::mt19937 random(11);
  for (const Range &range : ranges()) check_range(session, kernel, cases, callers, range, random);
}

template <class T> struct Operation {
  std::string name;
  T identity;
  std::function<T(T, T)> join;
};

template <class T> std::vector<Operation<T>> basic_operations() {
  using Limits = std::numeric_limits<T>;
  const T least = Limits::has_infinity ? -Limits::infinity() : Limits::min();
  const T greatest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  return {{"add", 0, std::plus<T>()},
          {"min", greatest, [](T a, T b) { return std::min(a, b); }},
          {"max", least, [](T a, T b) { return std::max(a, b); }}};
}

template <class T> std::vector<Case<T>> scans(const std::string &prefix, const std::vector<Operation<T>> &operations) {
  std::vector<Case<T>> cases;
  for (const Operation<T> &operation : operations) {
    const auto add = [&](const std::string &kind, size_t (*end)(size_t)) {
      cases.push_back({prefix + kind + operation.name + "(x)", [=](const Team<T> &team) {
                         return team.fold(0, end(team.own), operation.identity, operation.join);
                       }});
    };
    add("_reduce_", [](size_t) { return SIZE_MAX; });
    add("_scan_inclusive_", [](size_t own) { return own + 1; });
    add("_scan_exclusive_", [](size_t own) { return own; });
  }
  return cases;
}

template <class T> void check_work_group() {
  std::vector<Case<T>> cases = scans("work_group", basic_operations<T>());
  cases.push_back({"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1)",
                   [](const Team<T> &team) { return team.values.back(); }});
  cases.push_back(
      {"!!work_group_any(get_local_linear_id() == 33)", [](const Team<T> &team) { return team.values.size() > 33; }});
  cases.push_back(
      {"!!work_group_all(get_local_linear_id() != 33)", [](const Team<T> &team) { return team.values.size() <= 33; }});
  check_cases(cases, Callers::Group);
}

TEST(WorkGroups, CombineInts) { check_work_group<cl_int>(); }
TEST(WorkGroups, CombineUnsignedLongs) { check_work_group<cl_ulong>(); }
TEST(WorkGroups, CombineFloats) { check_work_group<float>(); }

template <class T> class SubGroups : public testing::Test {};
using ValueTypes = testing::Types<cl_char, cl_ushort, cl_int, cl_ulong, float, double>;
TYPED_TEST_SUITE(SubGroups, ValueTypes);

TYPED_TEST(SubGroups, CombineAndExchange) {
  using View = const Team<TypeParam> &;
  std::vector<Case<TypeParam>> cases = scans("sub_group", basic_operations<TypeParam>());
  cases.insert(cases.end(),
               {{"sub_group_broadcast(x, get_sub_group_size() - 1)", [](View team) { return team.values.back(); }},
                {std::string("sub_group_broadcast((") + type_name<TypeParam> + "3)(0, 1, x), 0).z",
                 [](View team) { return team.at(0); }},
                {"sub_group_shuffle(x, get_sub_group_local_id() / 3)", [](View team) { return team.at(team.own / 3); }},
                {"sub_group_shuffle_xor(x, 5)", [](View team) { return team.at(team.own ^ 5); }},
                {"sub_group_shuffle_up(x, 2)", [](View team) { return team.at(team.own - 2); }},
                {"sub_group_shuffle_down(x, 1)", [](View team) { return team.at(team.own + 1); }},
                {"sub_group_rotate(x, -3)", [](View team) { return team.at((team.own - 3) % team.max_size); }},
                {"sub_group_clustered_rotate(x, 1, 4)",
                 [](View team) { return team.at(team.own / 4 * 4 + (team.own + 1) % 4); }}});
  check_cases(cases, Callers::SubGroup);
}

TYPED_TEST(SubGroups, LeaveOutAbsentWorkItems) {
  using T = TypeParam;
  using View = const Team<T> &;
  std::vector<Operation<T>> operations = basic_operations<T>();
  operations.push_back({"mul", 1, std::multiplies<std::common_type_t<T, unsigned>>()});
  if constexpr (std::is_integral_v<T>)
    operations.insert(
        operations.end(),
        {{"and", static_cast<T>(-1), std::bit_and<T>()}, {"or", 0, std::bit_or<T>()}, {"xor", 0, std::bit_xor<T>()}});
  std::vector<Case<T>> cases = scans("sub_group_non_uniform", operations);
  for (const Operation<T> &operation : operations) {
    cases.push_back({"sub_group_clustered_reduce_" + operation.name + "(x, 4)", [=](View team) {
                       return team.fold(team.own / 4 * 4, team.own / 4 * 4 + 4, operation.identity, operation.join);
                     }});
  }
  cases.push_back({"sub_group_broadcast_first(x)", [](View team) { return team.at(team.first()); }});
  check_cases(cases, Callers::PartOfSubGroup);
}

TEST(SubGroupVotes, CountThoseWhoCall) {
  using View = const Team<cl_ulong> &;
  const auto before = [](View team) { return (uint64_t{1} << team.own) - 1; };
  const auto all = [](View team) { return UINT64_MAX >> (64 - team.max_size); };
  const auto zeros = [](View team) { return team.ballot([](cl_ulong value) { return value == 0; }); };
  check_cases<cl_ulong>(
      {{"get_sub_group_local_id()", [](View team) { return team.own; }},
       {"get_sub_group_size()", [](View team) { return team.values.size(); }},
       {"get_max_sub_group_size()", [](View team) { return team.max_size; }},
       {"!!sub_group_elect()", [](View team) { return team.own == team.first(); }},
       {"!!sub_group_non_uniform_any(x == 0)", [&](View team) { return zeros(team) != 0; }},
       {"!!sub_group_non_uniform_all(x > 0)", [&](View team) { return zeros(team) == 0; }},
       {"!!sub_group_non_uniform_all_equal((int)!x)", [&](View team) { return !zeros(team) || !team.ballot(); }},
       {"sub_group_non_uniform_reduce_logical_xor(x)", [](View team) { return std::popcount(team.ballot()) % 2; }},
       {"as_ulong(sub_group_ballot(x > 0).xy)", [](View team) { return team.ballot(); }},
       {"!!sub_group_inverse_ballot((uint4)0xaaaaaaaa)", [](View team) { return team.own % 2; }},
       {"sub_group_ballot_bit_count((uint4)~0)", [](View team) { return team.max_size; }},
       {"sub_group_ballot_find_msb((uint4)~0)", [](View team) { return team.max_size - 1; }},
       {"sub_group_ballot_find_lsb(sub_group_ballot(1))", [](View team) { return team.first(); }},
       {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",
        [&](View team) { return std::popcount(team.ballot() & before(team)); }},
       {"sub_group_ballot_inclusive_scan((uint4)~0)", [](View team) { return team.own + 1; }},
       {"as_ulong(get_sub_group_lt_mask().xy)", before},
       {"as_ulong(get_sub_group_gt_mask().xy)", [&](View team) { return all(team) & ~before(team) << 1; }}},
      Callers::PartOfSubGroup);
}

} // namespace
} // namespace runnel::test
