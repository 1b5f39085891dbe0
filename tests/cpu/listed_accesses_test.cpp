// Reads and writes through seeded lists of indices that run, cluster and jump, in buffers that end at unmapped pages.
#include "cliff.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <sys/mman.h>

#include <random>
#include <ranges>

namespace runnel::test {
namespace {

constexpr int items = 1024;

/// Negative entries are gaps. The others rise by one where `spread` is 0, and else wander by up to that.
std::vector<cl_int> make_list(std::mt19937 &random, int spread, unsigned gaps_in_16) {
  std::vector<cl_int> list(items);
  int place = items - 1;
  for (cl_int &entry : std::views::reverse(list)) {
    const bool is_gap = random() % 16 < gaps_in_16;
    entry = is_gap ? -1'000'000 : place;
    if (is_gap) continue;
    const int step = spread ? static_cast<int>(random() % (2 * spread + 1)) - spread : -1;
    place = std::clamp(place + step, 0, items - 1);
  }
  return list;
}

template <class Element> void check_lists(const char *type) {
  const Session session;
  const std::string source = fmt::format(R"(
    kernel void reads(global {0} *out, global const {0} *in, global const int *list) {{
      int i = get_global_id(0), at = list[i];
      if (at >= 0) out[i] = in[at + 1] + 2 * in[at];
    }}
    kernel void sums(global {0} *out, global const {0} *in, global const int *list) {{
      int i = get_global_id(0);
      for (int k = i; k < {1}; k += 64) out[i] += in[max(list[k], 0) + 1];
    }}
    kernel void packs(global {0} *out, global const {0} *in, global const int *list) {{
      int i = get_global_id(0), at = list[i];
      if (at >= 0) out[at] = in[i];
    }})",
                                         type, items);
  const Kernel reads = session.kernel(source, "reads"), sums = session.kernel(source, "sums"),
               packs = session.kernel(source, "packs");
  std::mt19937 random(1);
  std::vector<Element> in(items + 1);
  for (Element &value : in) value = random() % 80;
  const Cliff values(session, in.data(), in.size() * sizeof(Element));
  for (const int spread : {0, 1, 4, 40})
    for (const unsigned gaps : {0, 3, 15}) {
      const std::vector<cl_int> list = make_list(random, spread, gaps);
      const Cliff entries(session, list.data(), list.size() * sizeof(cl_int));
      std::vector<Element> read(items), summed(items), packed(items);
      for (int i = 0; i < items; ++i) {
        summed[i % 64] += in[std::max(list[i], 0) + 1];
        if (list[i] < 0) continue;
        read[i] = in[list[i] + 1] + 2 * in[list[i]];
        packed[list[i]] = in[i];
      }
      const auto result_of = [&](const Kernel &kernel, size_t size) {
        const Memory out = session.zeros<Element>(items);
        session.run(kernel, {{size}}, out, values.memory, entries.memory);
        return session.read<Element>(out);
      };
      SCOPED_TRACE(fmt::format("{} with spread {} and {} gaps", type, spread, gaps));
      EXPECT_EQ(result_of(reads, items), read);
      EXPECT_EQ(result_of(sums, 64), summed);
      if (spread == 0) EXPECT_EQ(result_of(packs, items), packed);
    }
}

TEST(ListedAccesses, ReachJustTheirElements) {
  check_lists<cl_uchar>("uchar");
  check_lists<cl_ushort>("ushort");
  check_lists<cl_int>("int");
  check_lists<cl_float>("float");
}

TEST(ListedAccesses, TellApartBuffersWhoseAddressesHaveEqualLowHalves) {
  constexpr size_t apart = size_t{1} << 32, bytes = items * sizeof(cl_int);
  void *pages =
      mmap(nullptr, apart + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  {
    const Session session;
    const auto buffer_at = [&](size_t offset) {
      return Memory(
          create(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, bytes, static_cast<char *>(pages) + offset));
    };
    std::vector<cl_int> choices(items);
    std::ranges::generate(choices, [random = std::mt19937(3)]() mutable { return random() % 2; });
    const Memory chosen = buffer_at(0), other = buffer_at(apart);
    session.run(session.kernel(R"(kernel void k(global int *a, global int *b, global const int *choices) {
      int i = get_global_id(0);
      (choices[i] ? a : b)[i] = 1;
    })",
                               "k"),
                {{items}}, chosen, other, session.buffer(choices));
    EXPECT_EQ(session.read<cl_int>(chosen), choices);
  }
  munmap(pages, apart + bytes);
}

TEST(ListedAccesses, ReadWordsThatAreNotAligned) {
  const Session session;
  std::mt19937 random(2);
  std::vector<cl_uchar> bytes(items + 3);
  for (cl_uchar &byte : bytes) byte = random();
  const std::vector<cl_int> list = make_list(random, 2, 0);
  std::vector<cl_uint> expected(items);
  for (int i = 0; i < items; ++i) std::memcpy(&expected[i], &bytes[list[i]], sizeof(cl_uint));
  const Kernel kernel =
      session.kernel(R"(kernel void k(global uint *out, global const uchar *in, global const int *list) {
    out[get_global_id(0)] = *(global const uint *)(in + list[get_global_id(0)]);
  })",
                     "k");
  const Memory out = session.zeros<cl_uint>(items);
  session.run(kernel, {{items}}, out, session.buffer(bytes), session.buffer(list));
  EXPECT_EQ(session.read<cl_uint>(out), expected);
}

} // namespace
} // namespace runnel::test
