// Random nests of loops, branches and early exits in tiles and bundles, against unoptimised code.
#include "common/harness.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace runnel::test {
namespace {

/// In both lists, {0} is the counter of the innermost loop, or `n` outside loops.
struct Vocabulary {
  std::vector<const char *> conditions, statements;
  const char *varying_count;
};

class RandomFlow {
public:
  RandomFlow(unsigned seed, const Vocabulary &vocabulary) : random_(seed), vocabulary_(vocabulary) {}

  std::string block(int depth = 0, const std::string &counter = "n") {
    std::string text;
    for (unsigned left = 1 + random_() % 3; left != 0; --left) text += statement(depth, counter) + '\n';
    return text;
  }

private:
  std::string one_of(const std::vector<const char *> &choices, const std::string &counter) {
    return fmt::format(fmt::runtime(choices[random_() % choices.size()]), counter);
  }

  std::string statement(int depth, const std::string &counter) {
    const unsigned kind = depth < 3 ? random_() % 10 : 5 + random_() % 5;
    const std::string own = fmt::format("i{}", depth), &inner = kind < 2 || kind > 4 ? counter : own;
    const std::string condition = one_of(vocabulary_.conditions, inner);
    const std::string count = one_of({"n", "3", "in[g]", vocabulary_.varying_count}, counter);
    const std::string body = kind < 5 ? block(depth + 1, inner) : "";
    if (kind == 0) return fmt::format("if ({}) {{ {} }}", condition, body);
    if (kind == 1) return fmt::format("if ({}) {{ {} }} else {{ {} }}", condition, body, block(depth + 1, inner));
    if (kind < 4) return fmt::format("for (long {0} = 0; {0} < {1}; {0}++) {{ {2} }}", own, count, body);
    if (kind == 4)
      return fmt::format("for (int {0} = 0;; {0}++) {{ if ({0} < 5 && ({3})) continue; do {{ {2} }} while (0);"
                         " if ({0} >= {1}) break; }}",
                         own, count, body, condition);
    if (kind == 5 && counter != "n")
      return fmt::format("if ({}) {};", condition, one_of({"break", "break", "continue", "return"}, counter));
    return one_of(vocabulary_.statements, counter);
  }

  std::mt19937 random_;
  const Vocabulary &vocabulary_;
};

void compare_with_unoptimised(const char *frame, const Vocabulary &vocabulary, const Range &range) {
  std::vector<cl_int> numbers(4096);
  for (size_t index = 0; index < numbers.size(); ++index) numbers[index] = (index * 2654435761U >> 13) % 7;
  const Session session;
  const Memory in = session.buffer(numbers);
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const std::string source = fmt::format(fmt::runtime(frame), RandomFlow(seed, vocabulary).block());
    const auto result = [&](const char *options) {
      const Memory out = session.zeros<cl_uint>(8192);
      session.run(session.kernel(source, "k", options), range, out, in, 5);
      return session.read<cl_uint>(out);
    };
    EXPECT_TRUE(result("") == result("-cl-opt-disable")) << "seed " << seed << source;
  }
}

TEST(RandomFlow, OfWorkItemsAroundAccessesAtKnownOffsets) {
  compare_with_unoptimised(R"(
    kernel void k(global uint *out, global const int *in, int n) {{
      local uint t[64];
      int l = get_local_id(0), g = get_group_id(0), p = l / 18 * 32 + l % 18;
      t[l] = in[g * 64 + l];
      barrier(CLK_LOCAL_MEM_FENCE);
      uint v = t[63 - l];
      out += g * 4096;
      {}
      out[3000 + p] = v;
    }})",
                           {{"(l + {0}) % 3 == 0", "v & 1", "{0} & 1", "in[{0}] > 2", "l < 40", "g & 1",
                             "in[{0}] > 2 && (v & 2)", "in[{0}] > 4 || l < 9"},
                            {"(out + {0} * 128)[p] += 7 + {0};", "(out + {0} * 128)[p] = v;",
                             "v += (in + {0} * 128)[p];", "v += t[l / 2 + {0}];"},
                            "l % 4"},
                           {{128}, {64}});
}

TEST(RandomFlow, OfColumnGroupsAroundBarriers) {
  compare_with_unoptimised(R"(
    #define WAIT barrier(CLK_LOCAL_MEM_FENCE)
    kernel void k(global uint *out, global const int *in, int n) {{
      local uint t[33];
      int l = get_local_id(1), g = get_group_id(0);
      uint v = in[l * 21 + g], w = n, u = 0;
      WAIT;
      {}
      out[l * 21 + g] = v + w;
    }})",
                           {{"(g + {0}) % 3 == 0", "in[g + {0}] & 1", "{0} & 1", "g < 9", "u & 1"},
                            {"t[l] = v; WAIT; v = t[31 - l] + {0}; WAIT;", "WAIT; v += {0} * w;", "w = w * 3 + {0};",
                             "if (!l) t[32] = v; WAIT; u = t[32]; WAIT;"},
                            "g % 4"},
                           {{21, 32}, {1, 32}});
}

} // namespace
} // namespace runnel::test
