// Many small groups that work in local memory, and so may each take a lane, against plain C++.
#include "common/harness.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

namespace runnel::test {
namespace {

constexpr size_t group = 32;

const char *const sorting = R"(
  void sort(local uint *t) {
    uint id = get_local_id(0);
    for (uint size = 2; size <= 32; size *= 2)
      for (uint step = size / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint a = t[id], b = t[id ^ step];
        if (id < (id ^ step) && (a > b) == !(id & size)) t[id] = b, t[id ^ step] = a;
      }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
)";

std::vector<cl_uint> keys_of(size_t groups) {
  std::vector<cl_uint> keys(groups * group);
  for (size_t index = 0; index < keys.size(); ++index) keys[index] = static_cast<cl_uint>(index * 2654435761U) >> 20;
  return keys;
}

std::vector<cl_uint> sorted(std::vector<cl_uint> keys) {
  for (auto first = keys.begin(); first != keys.end(); first += group) std::sort(first, first + group);
  return keys;
}

TEST(GroupLanes, AnyNumberOfGroupsSortsWithAnyRoom) {
  const Session session;
  const Kernel kernel = session.kernel(std::string(sorting) + R"(kernel void k(global uint *keys, local uint *t) {
    t[get_local_id(0)] = keys[get_global_id(0)];
    sort(t);
    keys[get_global_id(0)] = t[get_local_id(0)];
  })",
                                       "k");
  // The first and the last ask for too little, as programs do.
  for (const auto &[groups, bytes] : {std::pair<size_t, size_t>{2051, 64}, {2051, 128}, {65, 4096}, {64, 8}}) {
    const Memory keys = session.buffer(keys_of(groups));
    session.run(kernel, {{groups * group}, {group}}, keys, Local{bytes});
    EXPECT_EQ(session.read<cl_uint>(keys), sorted(keys_of(groups))) << groups << " groups";
  }
}

TEST(GroupLanes, ReadsBeforeTheArrayThatCountForNothingDoNoHarm) {
  const Session session;
  std::vector<cl_uint> expected = sorted(keys_of(size_t{70} * 3));
  for (cl_uint &key : expected) key >>= 9;
  for (auto first = expected.begin(); first != expected.end(); first += group)
    std::partial_sum(first, first + group, first);
  for (const std::string type : {"uint", "uchar"}) {
    const Kernel kernel = session.kernel(std::string(sorting) + R"(kernel void k(global uint *keys) {
      local uint t[32];
      local T sums[32];
      int id = get_local_id(0), row = get_group_id(1) * get_num_groups(0) + get_group_id(0);
      t[id] = keys[row * 32 + id];
      sort(t);
      sums[id] = t[id] >> 9;
      for (int step = 1; step < 32; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        T before = sums[id - step];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[id] += before * (id >= step);
      }
      keys[row * 32 + id] = sums[id];
    })",
                                         "k", "-DT=" + type);
    const Memory keys = session.buffer(keys_of(size_t{70} * 3));
    session.run(kernel, {{70 * group, 3}, {group, 1}}, keys);
    EXPECT_EQ(session.read<cl_uint>(keys), expected) << type;
  }
}

} // namespace
} // namespace runnel::test
