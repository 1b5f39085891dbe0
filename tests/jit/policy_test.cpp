// Which code launches get, as RUNNEL_LOG tells it. Each compile logs its kernel's regions.
#include "common/harness.h"

#include <gmock/gmock.h>

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <numeric>
#include <thread>

namespace runnel::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string log_of(const std::function<void()> &work) {
  testing::internal::CaptureStderr();
  try {
    work();
  } catch (const std::exception &error) {
    ADD_FAILURE() << error.what();
  }
  return testing::internal::GetCapturedStderr();
}

/// Each test's kernel is its own in the cache.
std::string churn(int salt) {
  return "kernel void k(global uint *p, int n) { uint x = get_global_id(0); for (int i = 0; i < n; i++) x = x * 5 + (x "
         ">> 3 ^ " +
         std::to_string(salt) + "); p[get_global_id(0)] = x; }";
}

bool is_right(const Session &session, cl_mem out, size_t items, int n, int salt) {
  const std::vector<cl_uint> results = session.read<cl_uint>(out);
  for (size_t id = 0; id < items; id += items / 97 + 1) {
    cl_uint x = id;
    for (int i = 0; i < n; i++) x = x * 5 + (x >> 3 ^ salt);
    if (results[id] != x) return false;
  }
  return true;
}

/// Of all threads, so the capture has no gaps.
std::string run_until(const std::string &line, const std::function<void()> &launch) {
  const auto is_logged = [&] {
    std::ostringstream text;
    text << std::ifstream("/proc/self/fd/2").rdbuf();
    return text.str().find(line) != std::string::npos;
  };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  std::string log = log_of([&] {
    while (!is_logged() && std::chrono::steady_clock::now() < deadline) launch();
  });
  EXPECT_THAT(log, HasSubstr(line));
  return log;
}

TEST(Policy, FirstCodeServesEveryGlobalSize) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(1 << 14);
  for (const size_t local : {0, 1, 2, 50}) {
    const Kernel kernel = session.kernel(churn(static_cast<int>(local)), "k");
    const auto run = [&](size_t groups) {
      const size_t items = groups * std::max<size_t>(local, 1);
      session.run(kernel, {{items}, local ? std::vector{local} : std::vector<size_t>{}}, out, 1);
      EXPECT_TRUE(is_right(session, out, items, 1, static_cast<int>(local))) << items << " in groups of " << local;
    };
    EXPECT_THAT(log_of([&] { run(256); }), HasSubstr("kernel k, region"));
    for (const size_t groups : {100, 7, 1, 320})
      EXPECT_THAT(log_of([&] { run(groups); }), Not(HasSubstr("kernel k, region")));
  }
}

TEST(Policy, NarrowGroupsKeepTheirIdsWhetherOrNotTheyAreMerged) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(1 << 15);
  for (const auto &sizes : {std::vector<size_t>{6, 1 << 15, 4}, std::vector<size_t>{1 << 15, 6, 2}}) {
    const Kernel kernel = session.kernel("kernel void k(global uint *p) { p[get_global_id(0)] = get_group_id(0) * 4 + "
                                         "get_local_id(0) + get_num_groups(0); }",
                                         "k");
    for (const size_t items : sizes) {
      log_of([&] { session.run(kernel, {{items}, {2}}, out); });
      const std::vector<cl_uint> results = session.read<cl_uint>(out);
      for (size_t id = 0; id < items; ++id) ASSERT_EQ(results[id], id / 2 * 4 + id % 2 + items / 2) << items;
    }
  }
}

TEST(Policy, ASweepOfGroupSizesWaitsOnlyAFewTimes) {
  const Session session;
  const Kernel kernel = session.kernel("kernel void k(global uint *p) { p[get_global_id(1) * 840 + get_global_id(0)] = "
                                       "get_local_id(0) + 16 * get_group_id(1); }",
                                       "k");
  const Memory out = session.zeros<cl_uint>(840 * 60);
  unsigned compiles = 0;
  for (size_t rows = 1; rows <= 4; ++rows)
    for (size_t columns = 1; columns <= 8; ++columns) {
      const std::string log = log_of([&] { session.run(kernel, {{840, 60}, {columns, rows}}, out); });
      compiles += log.find("kernel k, region") != std::string::npos;
      const std::vector<cl_uint> results = session.read<cl_uint>(out);
      for (size_t id = 0; id < results.size(); ++id) ASSERT_EQ(results[id], id % columns + 16 * (id / 840 / rows));
    }
  EXPECT_LE(compiles, 4);
}

TEST(Policy, AStoredWinnerGivesWayToCodeThatKnowsMore) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(4096);
  {
    const Kernel kernel = session.kernel(churn(101), "k");
    int launches = 0;
    // Hot code may be earned by the very first launch, and then knows its argument.
    log_of([&] {
      for (const int n : {1, 2}) session.run(kernel, {{4096}}, out, n);
    });
    run_until("runs fastest as", [&] { session.run(kernel, {{4096}}, out, 500 + ++launches % 3); });
  }
  const Kernel kernel = session.kernel(churn(101), "k");
  EXPECT_THAT(run_until("(hot, attempt 0)", [&] { session.run(kernel, {{4096}}, out, 500); }),
              HasSubstr("starts on its stored winner"));
  EXPECT_TRUE(is_right(session, out, 4096, 500, 101));
}

TEST(Policy, ASortInLocalMemoryGetsAGroupInEachLane) {
  const Session session;
  const Memory keys = session.zeros<cl_uint>(size_t{64} * 256);
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *keys, local uint *t) {
    uint id = get_local_id(0);
    t[id] = keys[get_global_id(0)];
    for (uint step = 0; step < 64; step++) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint other = id ^ (step % 63 + 1), mine = t[id], theirs = t[other];
      barrier(CLK_LOCAL_MEM_FENCE);
      t[id] = id < other ? min(mine, theirs) : max(mine, theirs);
    }
    keys[get_global_id(0)] = t[id];
  })",
                                       "k");
  EXPECT_THAT(run_until("(hot, attempt 0)", [&] { session.run(kernel, {{size_t{64} * 256}, {64}}, keys, Local{256}); }),
              HasSubstr("with a group in each lane"));
}

/// Its steps have no barriers between them, as is usual in the last ones of a reduction on a GPU.
TEST(Policy, AKernelThatReliesOnLockStepKeepsItsWorkItemsInLanes) {
  const Session session;
  const Memory sums = session.zeros<cl_uint>(size_t{16} * 4096);
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *sums) {
    volatile local uint t[16];
    uint id = get_local_id(0);
    t[id] = sums[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint step = 0; step < 64; step++) t[id] += t[id ^ (step % 15 + 1)];
    sums[get_global_id(0)] = t[id];
  })",
                                       "k");
  EXPECT_THAT(run_until("(hot, attempt 0)", [&] { session.run(kernel, {{size_t{16} * 4096}, {16}}, sums); }),
              Not(HasSubstr("with a group in each lane")));
}

TEST(Policy, TheWinnerOfATrialIsWhatTheNextProgramStartsOn) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(4096);
  const auto run = [&](cl_kernel kernel, int n) { session.run(kernel, {{4096}}, out, n); };
  {
    const Kernel kernel = session.kernel(churn(100), "k");
    run_until("runs fastest as", [&] { run(kernel, 500); });
  }
  const Kernel kernel = session.kernel(churn(100), "k");
  const std::string log = log_of([&] { run(kernel, 500); });
  EXPECT_THAT(log, HasSubstr("starts on its stored winner"));
  EXPECT_THAT(log, Not(HasSubstr("region")));
  EXPECT_TRUE(is_right(session, out, 4096, 500, 100));
  log_of([&] { run(kernel, 3); });
  EXPECT_TRUE(is_right(session, out, 4096, 3, 100));
}

TEST(Policy, AProgramThatAlwaysEndsBeforeItsHotCodeComesWaitsForIt) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(1);
  // The second launch finds that the first has earned hot code. No trial can end within so few.
  const auto run_briefly = [&] {
    const Kernel kernel = session.kernel(churn(102), "k");
    for (int launch = 0; launch < 2; ++launch) session.run(kernel, {{1}}, out, 100'000'000);
  };
  EXPECT_THAT(log_of(run_briefly), Not(HasSubstr("waits for hot code")));
  run_until("waits for hot code", run_briefly);
  const Kernel kernel = session.kernel(churn(102), "k");
  run_until("runs fastest as", [&] { session.run(kernel, {{1}}, out, 100'000'000); });
}

TEST(Policy, AnAttemptThatTwoRunsWereTooShortForIsPutOffButStillMade) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(4096);
  const auto run_to = [&](const std::string &line) {
    const Kernel kernel = session.kernel(churn(103), "k");
    return run_until(line, [&] { session.run(kernel, {{4096}}, out, 500); });
  };
  run_to("runs fastest as");
  // Each ends in the middle of a compile, or finds it in the cache and ends before a verdict.
  std::string log;
  for (int runs = 0; runs < 3 && log.find("puts off an attempt") == std::string::npos; ++runs)
    log = run_to("begins on attempt");
  EXPECT_THAT(log, HasSubstr("puts off an attempt"));
  EXPECT_THAT(run_to("runs fastest as"), HasSubstr("puts off an attempt"));
  EXPECT_THAT(run_to("starts on its stored winner"), Not(HasSubstr("puts off an attempt")));
}

TEST(Policy, GroupsOfOneWithLargeTablesInLocalMemoryEachGetALane) {
  const Session session;
  constexpr size_t groups = 256;
  const Memory out = session.zeros<cl_uint>(groups);
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, local uint *t) {
    for (uint i = 0; i < 500; i++) t[i] = get_group_id(0) + i;
    for (uint step = 1; step < 100; step++)
      for (uint i = step; i < 500; i++) t[i] = t[i] * 3 + t[i - step];
    out[get_group_id(0)] = t[499];
  })",
                                       "k");
  const auto run = [&] { session.run(kernel, {{groups}, {1}}, out, Local{2000}); };
  run();
  const std::vector<cl_uint> in_first_code = session.read<cl_uint>(out);
  EXPECT_THAT(run_until("runs fastest as", run), HasSubstr("with a group in each lane"));
  EXPECT_EQ(session.read<cl_uint>(out), in_first_code);
}

TEST(Policy, WorkItemsWithLongStretchesOfTheirOwnGetATrialOfScalarCode) {
  const Session session;
  constexpr size_t items = 256, length = 4096;
  const Memory out = session.zeros<cl_int>(items), in = session.zeros<cl_char>(items * length);
  const Kernel kernel = session.kernel(R"(
    kernel void k(global int *out, global const char *in, ulong n) {
      size_t each = (n + get_global_size(0) - 1) / get_global_size(0), first = get_global_id(0) * each;
      int sum = 0;
      for (size_t i = first; i < min((size_t)n, first + each); i++) sum += in[i] * in[i];
      out[get_global_id(0)] = sum;
    })",
                                       "k");
  run_until("region 0: scalar", [&] { session.run(kernel, {{items}, {1}}, out, in, cl_ulong{items * length}); });
}

TEST(Policy, AFlatLaunchGetsATrialInRows) {
  const Session session;
  constexpr cl_uint width = 500, height = 300, items = width * height + 28;
  const Memory out = session.zeros<cl_uint>(items);
  const Kernel kernel = session.kernel(R"(kernel void k(global uint *out, uint width, uint height) {
      uint i = get_global_id(0);
      out[i < width * height ? i % width * height + i / width : i] += i;
    })",
                                       "k");
  cl_uint launches = 0;
  const std::string log = run_until("of the time as attempt 1\n", [&] {
    session.run(kernel, {{items}}, out, width, height);
    ++launches;
  });
  EXPECT_THAT(log, HasSubstr("in rows of 500"));
  std::vector<cl_uint> expected(items);
  for (cl_uint i = 0; i < items; ++i) expected[i < width * height ? i % width * height + i / width : i] = i * launches;
  EXPECT_EQ(session.read<cl_uint>(out), expected);
}

TEST(Policy, ALongLaunchGoesOnWithHotCode) {
  const Session session;
  constexpr size_t items = 1 << 16;
  const Memory out = session.zeros<cl_uint>(items);
  int n = 10'000;
  run_until("in the middle of a launch", [&] {
    n += n / 2;
    session.run(session.kernel(churn(n), "k"), {{items}}, out, n);
  });
  EXPECT_TRUE(is_right(session, out, items, n, n));
}

TEST(Policy, ALaunchThatGoesOnWithHotCodeKeepsTheSumsOfBoth) {
  const Session session;
  // With fewer work-items for each thread, the first code would get no copies of the sums.
  const size_t items = std::max(16U, std::thread::hardware_concurrency()) << 13, bins = 64;
  int n = 5000;
  run_until("in the middle of a launch", [&] {
    n += n / 2;
    const Memory counts = session.zeros<cl_uint>(bins), out = session.zeros<cl_uint>(items);
    const std::string source = "kernel void k(global uint *counts, global uint *p, int n) { uint x = get_global_id(0);"
                               "for (int i = 0; i < n; i++) x = x * 5 + (x >> 3 ^ " +
                               std::to_string(n) +
                               ");"
                               "p[get_global_id(0)] = x; atomic_inc(counts + x % 64); }";
    session.run(session.kernel(source, "k"), {{items}}, counts, out, n);
    std::vector<cl_uint> expected(bins);
    for (const cl_uint x : session.read<cl_uint>(out)) ++expected[x % bins];
    EXPECT_EQ(session.read<cl_uint>(counts), expected);
  });
}

TEST(Policy, EachGroupRunsOnceInALongTurnThatTheHolderFinishes) {
  const Session session;
  constexpr size_t items = 1 << 16;
  cl_int n = 1000;
  run_until("ends a long turn on its older code", [&] {
    n += n / 2;
    const Memory counts = session.zeros<cl_uint>(items), out = session.zeros<cl_uint>(items);
    const Kernel kernel = session.kernel(R"(kernel void k(global uint *counts, global uint *p, global const int *n) {
      uint x = get_global_id(0);
      for (int i = 0; i < *n; i++) x = x * 5 + (x >> 3 ^ SALT);
      p[get_global_id(0)] = x;
      counts[get_global_id(0)]++;
    })",
                                         "k", "-DSALT=" + std::to_string(n));
    // The driver cannot foresee that the challenger gets more work.
    for (const cl_int trips : {n, 8 * n})
      session.run(kernel, {{items}}, counts, out, session.buffer(std::vector{trips}));
    EXPECT_THAT(session.read<cl_uint>(counts), testing::Each(2));
    EXPECT_TRUE(is_right(session, out, items, 8 * n, n));
  });
}

TEST(Policy, ASearchInBundlesWhoseBarrierFoldsAwayGetsHotCode) {
  const Session session;
  const Memory in = session.zeros<cl_uint>(size_t{1024} * 256), out = session.zeros<cl_uint>(size_t{1024} * 8);
  const Kernel kernel = session.kernel(R"(kernel void k(global const uint *in, global uint *out, int width, int waits) {
    uint x = get_global_id(0), y = get_global_id(1), sum = 0, stack[64], depth = 0;
    for (int row = y; row < 256; row += 8) sum += in[row * width + x];
    if (waits) barrier(CLK_GLOBAL_MEM_FENCE);
    for (stack[depth++] = sum + x; depth;) {
      uint at = stack[--depth], next = in[at & 1023];
      sum += next * 7 + (at >> 3);
      if (next > 5 && depth < 60) stack[depth++] = next >> 1, stack[depth++] = in[next & 511];
    }
    out[y * width + x] = sum;
  })",
                                       "k");
  run_until("(hot, attempt 0)", [&] { session.run(kernel, {{1024, 8}, {1, 8}}, in, out, 1024, 0); });
  EXPECT_EQ(session.read<cl_uint>(out).back(), 1023U >> 3);
}

TEST(Policy, AKernelMayGoOrItsProcessForkWhileItsHotCodeIsMade) {
  const Session session;
  const Memory out = session.zeros<cl_uint>(4096);
  for (int salt = 201; salt <= 206; ++salt) {
    const Kernel kernel = session.kernel(churn(salt), "k");
    const auto run = [&] { session.run(kernel, {{4096}}, out, 2000); };
    // A compile logs its regions before it emits them.
    const std::string log = run_until(salt == 201 ? "kernel k, region" : "(hot, attempt 0)", run);
    ASSERT_THAT(log, Not(HasSubstr("runs fastest as")));
    const pid_t child = fork();
    if (child == 0) {
      run_until("runs fastest as", run);
      _exit(!is_right(session, out, 4096, 2000, salt) || testing::Test::HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
}

TEST(Policy, CodeThatTheBackEndCannotEmitStepsDown) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx"))
#endif
    GTEST_SKIP() << "the back end fails only on AVX's masked store through a short pointer";
  const Session session;
  const char *source = R"(kernel void k(global int *o) {
    __attribute__((address_space(270))) int *narrow = (__attribute__((address_space(270))) int *)(long)o;
    if (o[get_global_id(0)] == 77) narrow[get_global_id(0)] = 1;
    o[get_global_id(0)] = 5;
  })";
  for (const bool is_cached : {false, true}) {
    const Memory out = session.zeros<cl_int>(64);
    const std::string log = log_of([&] { session.run(session.kernel(source, "k"), {{64}}, out); });
    EXPECT_EQ(log.find("gets simpler code") == std::string::npos, is_cached) << log;
    const std::vector<cl_int> results = session.read<cl_int>(out);
    EXPECT_EQ(std::accumulate(results.begin(), results.end(), 0), 64 * 5);
  }
}

} // namespace
} // namespace runnel::test
