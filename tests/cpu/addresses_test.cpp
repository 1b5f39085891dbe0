// Addresses are computed in 32 bits, and accesses are grouped, only where that changes nothing.
#include "common/harness.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <climits>
#include <cstring>
#include <numeric>

namespace runnel::test {
namespace {

using Ints = std::vector<cl_int>;

constexpr size_t items = 256;

/// Each statement must set `v` to `table[where]`, in which `key` is `first + where` in 32 bits.
void expect_look_ups(const char *type, const std::vector<const char *> &statements, cl_long first, bool scattered) {
  std::string body;
  for (const char *statement : statements) body += fmt::format("{{ int v; {}; sum += v; }}\n", statement);
  const Session session;
  const Kernel fill = session.kernel(
      fmt::format("kernel void k(global {} *table) {{ table[get_global_id(0)] = get_global_id(0) % 101; }}", type),
      "k");
  const Kernel kernel = session.kernel(
      fmt::format(R"(kernel void k(global int *out, global const {0} *table, global const int *places, long first) {{
        typedef global const {0} *Table;
        int i = get_global_id(0), where = {1}, key = where + (int)first, sum = 0;
        if (where < 0) return;
        {2} out[i] = sum; }})",
                  type, scattered ? "places[i]" : "i - 3", body),
      "k");
  Ints places, expected;
  for (cl_int i = 0; i < cl_int{items}; ++i) {
    places.push_back(scattered ? i * 37 % 256 - 3 : i - 3);
    expected.push_back(places.back() < 0 ? 0 : places.back() % 101 * static_cast<cl_int>(statements.size()));
  }
  const Memory table = session.zeros<cl_long>(items), out = session.zeros<cl_int>(items);
  session.run(fill, {{items}}, table);
  session.run(kernel, {{items}, {64}}, out, table, session.buffer(places), first);
  EXPECT_EQ(session.read<cl_int>(out), expected) << type << " from " << first << (scattered ? ", scattered" : "");
}

TEST(Addresses, ANarrowIndexStillWrapsBesideAWideOne) {
  constexpr cl_uint count = 400, first = 7;
  Ints values(count + first), expected(count);
  std::iota(values.begin(), values.end(), 1);
  const Session session;
  for (const auto [index, period] : {std::pair{"i % 4", 4U}, {"i & 63", 64U}, {"(uchar)i", 256U}})
    for (const char *bound : {"n", "400"}) {
      const Kernel kernel = session.kernel(
          fmt::format(R"(kernel void k(global int *restrict out, global const int *key, global const int *in,
                                       uint first, uint n) {{
            for (uint i = 0; i < {}; i++) out[i] = key[{}] * 1000 + in[first + i]; }})",
                      bound, index),
          "k");
      const Memory out = session.zeros<cl_int>(count);
      session.run(kernel, {{1}, {1}}, out, session.buffer(values), session.buffer(values), first, count);
      for (cl_uint i = 0; i < count; ++i) expected[i] = values[i % period] * 1000 + values[first + i];
      EXPECT_EQ(session.read<cl_int>(out), expected) << index << " below " << bound;
    }
}

TEST(Addresses, ATileIsCopiedWholeWhereVectorsSpanItsRows) {
  constexpr size_t from_pitch = 50, to_pitch = 41, most_bytes = 8;
  std::vector<cl_uchar> bytes(items * from_pitch * most_bytes);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 251 + 1;
  const Session session;
  for (const size_t size : {1, 2, 3, 4, 8}) {
    const Kernel kernel = session.kernel(fmt::format(R"(typedef {} Element;
          kernel void k(global Element *out, global const Element *in, int columns, int gap) {{
            int i = get_global_id(0), row = i / columns, column = i % columns;
            if (i % 16 != gap) out[row * {} + column] = in[row * {} + column]; }})",
                                                     size == 8   ? "long"
                                                     : size == 4 ? "int"
                                                                 : fmt::format("struct {{ uchar bytes[{}]; }}", size),
                                                     to_pitch, from_pitch),
                                         "k");
    for (const cl_int columns : {5, 18, 40})
      for (const cl_int gap : {0, 15, 16}) {
        std::vector<cl_uchar> expected(items * to_pitch * size);
        const Memory out = session.buffer(expected);
        for (cl_int i = 0; i < cl_int{items}; ++i)
          if (i % 16 != gap)
            std::memcpy(&expected[(i / columns * to_pitch + i % columns) * size],
                        &bytes[(i / columns * from_pitch + i % columns) * size], size);
        session.run(kernel, {{items}}, out, session.buffer(bytes), columns, gap);
        EXPECT_EQ(session.read<cl_uchar>(out), expected) << size << " bytes, " << columns << " columns, gap " << gap;
      }
  }
}

TEST(Addresses, AKeyLessAFarBaseIsASmallIndex) {
  for (const bool scattered : {false, true}) {
    for (const auto &[type, first] : {std::pair<const char *, cl_long>{"short", 1'700'000'000}, {"long", INT_MIN}})
      expect_look_ups(type,
                      {"v = table[key - first]", "v = (table - first)[key]", "Table p = table + key; v = p[-first]",
                       "v = 0; for (Table p = table + key, end = p + 1; p != end; p++) v += p[-first]"},
                      first, scattered);
    expect_look_ups("int", {"v = table[(uint)key - first]", "v = (table - first)[(uint)key]"}, 3'000'000'000,
                    scattered);
    expect_look_ups("uchar", {"v = (table - first)[first + where]", "v = (table + 9)[(size_t)where - 9]"},
                    cl_long{1} << 40, scattered);
  }
}

TEST(Addresses, AnIndexMayLeadIntoAnotherBuffer) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, global int *a, global int *b) {
    size_t i = get_global_id(0);
    b[i] = 7;
    out[i] = a[(out[i] >= 0 ? b - a : 0) + out[i] + i];
  })",
                                       "k");
  // The stack lies more than 2^32 bytes from the heap.
  std::array<cl_int, items> far{};
  const Memory out = session.zeros<cl_int>(items),
               on_stack(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, sizeof far, far.data()));
  session.run(kernel, {{items}}, out, session.zeros<cl_int>(items), on_stack);
  EXPECT_EQ(session.read<cl_int>(out), Ints(items, 7));
}

TEST(Masks, ALaneTestJoinedWithAUniformOneKeepsBoth) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, uint count, uchar value) {
    int x = get_global_id(0), i = get_global_id(1) * get_global_size(0) + x;
    if (i >= count) return;
    if ((x & 8) == 0 && (uint)get_global_size(0) > 1) value = ((char)x < -113) << value / 19;
    out[i] += value;
  })",
                                       "k");
  const Memory out = session.zeros<cl_int>(items);
  session.run(kernel, {{64, items / 64}}, out, cl_uint{items}, cl_uchar{6});
  for (size_t i = 0; const cl_int value : session.read<cl_int>(out)) ASSERT_EQ(value, i++ & 8 ? 6 : 0);
}

TEST(Addresses, APointerThatIsComparedKeepsItsWholeIndex) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global int *out, uint shift) {
    global int *p = out + ((uint)get_global_id(0) - shift);
    out[get_global_id(0)] = (ulong)p > (ulong)out + 4096;
  })",
                                       "k");
  const Memory out = session.zeros<cl_int>(items);
  session.run(kernel, {{items}}, out, cl_uint{3});
  Ints expected(items);
  std::fill_n(expected.begin(), 3, 1);
  EXPECT_EQ(session.read<cl_int>(out), expected);
}

TEST(Addresses, RestrictDoesNotOutweighWhatWasPassed) {
  const Session session;
  const Kernel kernel =
      session.kernel(R"(kernel void k(global int *restrict a, global int *restrict b, constant int *c) {
    size_t i = get_global_id(0);
    a[i] = c[i] + 1;
    b[i] += 2;
    a[i] += c[i];
  })",
                     "k");
  const Memory both = session.zeros<cl_int>(items);
  session.run(kernel, {{items}}, both, both, both);
  EXPECT_EQ(session.read<cl_int>(both), Ints(items, 6));
}

TEST(Alignment, HostPointersMayLieAnywhere) {
  const char *source = R"(typedef struct { uint16 m; } Record;
  kernel void k(global Record *copies, global int *sums, global const uchar *bytes) {
    int i = get_global_id(0), j = i * 37 % 256;
    copies[i] = ((global const Record *)bytes)[255 - i];
    sums[i] = ((global const ushort *)bytes)[j] + ((global const uint8 *)bytes)[i].s7 + ((global const ulong *)bytes)[j];
  })";
  const Session session;
  alignas(128) std::array<cl_uchar, 128 + 64 * items> input, output{};
  for (size_t at = 0; at < input.size(); ++at) input[at] = at * at % 251;
  for (const char *options : {"", "-cl-opt-disable", "-g -cl-opt-disable"}) {
    const Kernel kernel = session.kernel(source, "k", options);
    for (const size_t offset : {1, 3, 16}) {
      const auto wrap = [&](cl_uchar *place) {
        return Memory(create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, 64 * items, place));
      };
      const Memory copies = wrap(&output[offset]), sums = session.zeros<cl_int>(items);
      session.run(kernel, {{items}, {64}}, copies, sums, wrap(&input[offset]));
      const auto number = [&](size_t at, size_t size) {
        cl_uint value = 0;
        std::memcpy(&value, &input[offset + at], size);
        return value;
      };
      const std::vector<cl_uchar> copied = session.read<cl_uchar>(copies);
      const std::vector<cl_uint> summed = session.read<cl_uint>(sums);
      for (size_t i = 0; i < items; ++i) {
        const size_t j = i * 37 % 256;
        ASSERT_EQ(std::memcmp(&copied[64 * i], &input[offset + 64 * (255 - i)], 64), 0) << options << offset;
        ASSERT_EQ(summed[i], number(2 * j, 2) + number(32 * i + 28, 4) + number(8 * j, 4)) << options << offset;
      }
    }
  }
}

TEST(Alignment, PrivateBytesMayBeReadAsWordsAnywhere) {
  const Session session;
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, int count) {
    uchar bytes[40];
    int i = get_global_id(0);
    for (int j = 0; j < count; j++) bytes[j] = j;
    out[i] = *(uint *)(bytes + i % 16) + (*(uint4 *)(bytes + i % 5)).y;
  })",
                                       "k");
  const Memory out = session.zeros<cl_uint>(items);
  session.run(kernel, {{items}}, out, 40);
  for (cl_uint i = 0; const cl_uint value : session.read<cl_uint>(out)) {
    ASSERT_EQ(value, 0x03020100 + 0x07060504 + 0x01010101 * (i % 16 + i % 5));
    ++i;
  }
}

} // namespace
} // namespace runnel::test
