// Random nests of loops, branches and early exits in tiles, bundles, lanes of groups and staged rows, against
// unoptimised code.
#include "common/harness.h"
#include "seeds.h"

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
  const Memory in = session.buffer(numbers), table = session.buffer_of_bytes(64, numbers.data());
  for (unsigned seed = 1; seed <= last_seed(); ++seed) {
    const std::string source = fmt::format(fmt::runtime(frame), RandomFlow(seed, vocabulary).block());
    const auto result = [&](const char *options) {
      const Memory out = session.zeros<cl_uint>(8192);
      const Kernel kernel = session.kernel(source, "k", options);
      if (info<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS) > 3) set_argument(kernel, 3, table);
      session.run(kernel, range, out, in, 5);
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

TEST(RandomFlow, OfSmallGroupsThatExchangeThroughLocalMemory) {
  const Vocabulary vocabulary{
      {"(g + {0}) % 3 == 0", "in[g + {0}] & 1", "{0} & 1", "g < 40", "u & 1", "in[{0}] > 2"},
      {"SWAP(1 + {0} % 7);", "WAIT; v += {0} * w;", "w = w * 3 + {0};", "if (!l) t[16] = v; WAIT; u = t[16]; WAIT;",
       "t[l] = v; WAIT; if (l < 4) t[l] += t[l + 4 + {0} % 8]; WAIT; v ^= t[l / 2]; WAIT;",
       "for (int j = l % 3; j < v % 5; j++) own[j] += v + {0};", "v += own[(l + {0}) % 4];",
       "if (!l) t[16] = 1; WAIT; atomic_add(&t[16], v); WAIT; u = t[16]; WAIT;",
       "((local uchar *)t)[l * 3] = v; WAIT; v += ((local uchar *)t)[45 - l * 3]; WAIT;",
       "wide[l] = (ulong)v << 20; WAIT; v += wide[l ^ 5] >> 23; WAIT;", "out[2000 + g * 16 + l] += v;"},
      "g % 4"};
  const char *const frame = R"(
    #define WAIT barrier(CLK_LOCAL_MEM_FENCE)
    #define SWAP(d) {{ t[l] = v; WAIT; v = v * 3 + t[l ^ (d)]; WAIT; }}
    kernel void k(global uint *out, global const int *in, int n) {{
      local uint t[17];
      local ulong wide[16];
      int l = get_local_id(1) * get_local_size(0) + get_local_id(0);
      int g = get_group_id(1) * get_num_groups(0) + get_group_id(0);
      uint v = in[g * 16 + l] + get_global_id(0), w = n, u = 0, own[4] = {{0}};
      for (int step = 0; step < 8 * n; step++) SWAP(step % 15 + 1);
      {}
      out[g * 16 + l] = v + w;
    }})";
  compare_with_unoptimised(frame, vocabulary, {{size_t{16} * 75}, {16}, {3}});
  compare_with_unoptimised(frame, vocabulary, {{4, size_t{4} * 67}, {4, 4}});
}

TEST(RandomFlow, OfListsSwapsAndTallies) {
  compare_with_unoptimised(
      R"(
    void add(volatile local uint *p, uint x) {{
      uint guess = *p, seen = atomic_cmpxchg(p, guess, guess + x);
      while (seen != guess) guess = seen, seen = atomic_cmpxchg(p, guess, guess + x);
    }}
    void order(volatile global uint *p, int i, int j) {{
      uint a = p[i], b = p[j];
      if (a > b) p[i] = b, p[j] = a;
    }}
    void work(global uint *own, global uint *ranked, global const int *in, local uint *tally, int n) {{
      int l = get_local_id(0), g = get_group_id(0), kept = 0;
      uint v = l;
      for (int i = 0; i < 16; i++) own[i] = in[l * 16 + i];
      {}
      own[31] = v + kept;
    }}
    kernel void k(global uint *out, global const int *in, int n) {{
      local uint tally[64];
      int i = get_global_id(0), l = get_local_id(0);
      tally[l] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      work(out + i * 32, out + 5000 + i / 64 * 64, in, tally, n);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[6000 + i] = tally[l];
    }})",
      {{"(l + {0}) % 3 == 0", "v & 1", "in[l + {0}] > 1", "l < 40", "in[{0}] > 2", "l != {0}"},
       {"v += in[in[l + 64 * {0}] + l];", "v = v * 3 + ((global const uchar *)in)[in[{0}] * 4 + l];",
        "order(own, {0} & 7, 8 + (v & 7));", "if (in[l + {0}] > 3) own[16 + kept++ % 8] = v;",
        "add(tally + in[l + {0}] * 9, v);", "atomic_add(tally + (l * 5 + {0}) % 64, v);",
        "ranked[l + in[g * 7] - in[g * 7 + l / 64]] = v;"},
       "l % 4"},
      {{128}, {64}});
}

TEST(RandomFlow, OfValuesThatOutliveTheirPlaces) {
  compare_with_unoptimised(
      R"(
    #define AT(T, k) ((global T *)(out + 512 + (k) % 4 * 512))[i]
    #define SWAP(a, b) {{ uint t = a; a = b; b = t; }}
    kernel void k(global uint *out, global const int *in, int n) {{
      local uint shared[2][64];
      int i = get_global_id(0), l = get_local_id(0), g = get_group_id(0);
      uint v = in[i], w = in[i + 128], own[40] = {{i, 1, 2, 3}};
      shared[0][l] = shared[1][l] = l;
      for (int k = 0; k < 3; k++) AT(uint, k) = in[i + 64 * k] + k;
      {}
      out[i] = v + 3 * w + own[n % 4] + 5 * shared[0][l] + 7 * shared[1][l];
    }})",
      {{"(l + {0}) % 3 == 0", "v & 1", "in[i + {0}] > 1", "l < 40", "in[{0}] > 2", "v < w"},
       {"v = AT(uint, {0} % 3); AT(uint, {0} % 3) = w + 1;", "if (w & 2) {{ v = AT(uint, 0); AT(uint, 0) = 9; }}",
        "if (v % 3) {{ w = AT(uchar, 3); AT(uchar, 3) = v; }}", "if (v < w + 2) SWAP(AT(uint, 1), AT(uint, 2))",
        "if (in[i] > 2) {{ w = shared[{0} & 1][l]; shared[n & 1][l] = v; }}", "SWAP(own[{0} % 4], own[n % 4])",
        "if (w & 1) {{ v = own[{0} % 4]; own[{0} % 4] = w * 3; }}", "w = w * 5 + v;"},
       "l % 4"},
      {{128}, {64}});
}

TEST(RandomFlow, OfPicturesAndTables) {
  compare_with_unoptimised(
      R"(
    #define OWN (out + 4096 + flat * 8)
    kernel void k(global uint *out, global const int *in, int n, global const uchar *table) {{
      int x = get_global_id(0), y = get_global_id(1), g = n, flat = y * 576 + x;
      uint v = in[flat];
      {}
      out[flat] = v;
    }})",
      {{"x > 0", "x < 575 && y > 0", "x + {0} < 570", "v & 1", "in[{0}] > 2", "x % 96 != 0", "y != 3",
        "flat % 48 < 47"},
       {"v += table[in[flat + {0}] * 11];", "v += table[v & 31] + table[(uchar)(v + x) / 4];",
        "v += in[flat / 48 * 7 + flat % 48 + {0}];", "v += in[(uint)(flat + 32) % 96 + (uint)flat / 160];",
        "v += x > 0 ? in[flat - 1] : x < 5 ? 7 : in[flat + 1];",
        "for (int j = max(x - 2, 0); j <= min(x + 2, 575); j++) v = v * 3 + in[y * 576 + j];",
        "{{ int best = 0; for (int j = 1; j < 20 + g; j++) if (in[x + j] > in[x + best]) best = j; v += best; }}",
        "{{ global const int *p = in + x, *q = p; for (int j = 0; j < 8 * g; j++) if (*++p <= *q) q = p; v += q - in; "
        "}}",
        "if (flat < 400) {{ if (v & 1) OWN[{0} & 7] = v; else if (v & 2) OWN[{0} & 7] = x; else OWN[{0} & 7] = 3; v += "
        "OWN[1]; }}",
        "if (flat < 400) for (int a = 4; a; a /= 2) for (int b = 0; b < 8; b++) OWN[b] += OWN[b ^ a] * 3 + v;",
        "{{ uint4 u = (uint4)(v, x, y, 1); for (uint a = 1; a < 4; a *= 2) u += shuffle(u, (uint4)(0, 1, 2, 3) ^ a) * "
        "a;"
        " v += u.y + shuffle(u, (uint4)v).x; }}",
        "for (int j = get_global_id(0) * 4; j < get_global_id(0) * 4 + 4 * g; j++) v += in[j] * in[j + 2];"},
       "x % 4"},
      {{576, 6}});
}

TEST(RandomFlow, OfArithmeticOnPixels) {
  compare_with_unoptimised(
      R"(
    #define BYTE(type, k) (type)((x * 2654435761u + in[x + k]) >> 3 * k)
    #define START int a = BYTE(uchar, 1), b = BYTE(char, 2), c = BYTE(uchar, 3) * 3, d = BYTE(short, 4)
    kernel void k(global uint *out, global const int *in, int n) {{
      int x = get_global_id(0), g = n;
      uint v = 0;
      if (x >= 590) return;
      START;
      a = a * 2 + c - b, b = (b + a) / 3, c = max(c - a, b);
      {}
      out[x] = v + (uchar)(a + b) + (c < d);
    }})",
      {{"a > b", "c & 1", "(uint)b < 70", "d == c", "x > 2"},
       {"{{ START; v += (uchar)((a * 255 + c / 3) >> 8) + (uchar)((d >> 3) - abs(b - a)); }}",
        "{{ START; v = v * 3 + clamp((a * 9 - c * 4 + b) >> 2, 0, 255); }}",
        "{{ START; v += (a * c + b) % 7 < (b * b - a) / 5; }}", "{{ START; v ^= (uint)(b * 3 - a) / 9 + abs(d) / 3; }}",
        "{{ START; v += min((uint)(b + a), (uint)c * 80) + ((uint)(a - c) >> 4); }}",
        "{{ START; v += (char)(a < c ? (a << 7) / 11 : (b ^ c) % 6) + (a * 200 > d + 1); }}",
        "a = (a + c + 1) / 2 + b;", "b = abs_diff(a, c) - b;", "c = max(a, c * 20) >> 3;", "d = (d | a) % 1000;"},
       "x % 4"},
      {{601}});
}

TEST(RandomFlow, OfWalksAlongRows) {
  compare_with_unoptimised(
      R"(
    #define ROW(type) ((global type *)(out + 16 + l * 201))
    #define LONGS ((global ulong *)out + 9 + l * 201 / 2)
    #define SOURCE(type) ((global const type *)(in + 16 + l * 97))
    #define UP for (int j = 0; j < 9 * n + (int)in[g + 7]; j++)
    #define DOWN for (long j = 8 * n - 3; j >= 0; j--)
    kernel void k(global uint *out, global const int *in, int n) {{
      int l = get_global_id(0), g = n;
      uint v = l, one[56] = {{0}}, other[56] = {{0}};
      {}
      ROW(uint)[180] += v;
    }})",
      {{"(l + {0}) % 3 == 0", "v & 1", "{0} & 1", "l < 30", "in[{0}] > 2"},
       {"UP ROW(uint)[j] = v += SOURCE(int)[j + {0}];",
        "UP ROW(uint)[j] = ROW(uint)[j - 1] * 3 + ROW(uint)[j - 3] + SOURCE(uchar)[j];",
        "DOWN ROW(uint)[j] += ROW(uint)[j + 1] ^ {0};", "DOWN ROW(uint)[j] = ROW(uint)[j + 2] + v++;",
        "UP ROW(uint)[j] = ROW(uint)[j + 1] + 1;",
        "for (size_t j = l * 201UL + 16; j < l * 201UL + 16 + 9 * n; j++) out[j] += v++;",
        "UP for (int m = SOURCE(int)[j]; m < SOURCE(int)[j + 1] * 5; m++) v = v * 31 + ((global const uchar *)in)[m];",
        "UP {{ int m = v & 1; switch (m) do {{ v *= 3; case 0: v++; default: v += SOURCE(int)[j]; }} while (++m<3);}}",
        "{{ uint *p = v & 4 ? one : other; UP p[j + 1] = one[j] * 3 + other[j] + j; v += p[40]; }}",
        "UP {{ ((uchar *)one)[v % 50] += SOURCE(uchar)[j]; v += one[v % 13] + 1; }}",
        "DOWN ROW(uchar)[j + {0}] = v = v * 5 + j;",
        "UP {{ ROW(uchar)[3 * j] = v; ROW(uchar)[3 * j + 1] += j; ROW(uchar)[3 * j + 2] = v += 7; }}",
        "UP {{ ROW(ushort)[2 * j] = v; v += SOURCE(ushort)[j] + ROW(ushort)[2 * j + 1]; }}",
        "DOWN LONGS[j] = LONGS[j + 1] * 77777777 + ((global const int2 *)in)[l * 49 + j].y;",
        "UP {{ ROW(uint)[j] = v; if (SOURCE(int)[j] > 3) ROW(uint)[j] += SOURCE(int)[j + 1]; v++; }}",
        "UP {{ if (v++ & 2) ROW(uint)[j] = v; v += ROW(uint)[j]; }}",
        "UP {{ ROW(uint)[j] = v; v += ROW(uint)[v % 40] + 1; }}",
        "UP {{ for (int m = 0; m < SOURCE(int)[j]; m++) v = v * 3 + SOURCE(int)[j]; ROW(short)[j] = v; }}"},
       "l % 4"},
      {{39}});
}

} // namespace
} // namespace runnel::test
