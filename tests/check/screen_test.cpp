// Which launches a screen passes, and that nobody can tell from the results or the reports.
#include "check/screening.h"

#include <fmt/core.h>

namespace runnel::test {
namespace {

using testing::Each;
using testing::HasSubstr;

constexpr size_t items = 1 << 14;

class Screens : public Screening {
protected:
  /// Each test's kernels have names of their own, as a report is made only once.
  static Kernel kernel(const std::string &body, const std::string &before = "",
                       const std::string &arguments = "global int *out, global const int *in") {
    static unsigned serial = 0;
    const std::string name = fmt::format("screened_{}", serial++);
    return session().kernel(
        fmt::format("{}\nkernel void {}({}) {{\nint i = get_global_id(0), l = get_local_id(0);\n{}\n}}", before, name,
                    arguments, body),
        name.c_str(), "-cl-std=CL3.0 -w");
  }
  static std::vector<int> ramp(int first = 0) {
    std::vector<int> values(items);
    std::iota(values.begin(), values.end(), first);
    return values;
  }
  static Memory unwritten() {
    return Memory(create(clCreateBuffer, session().context, 0, items * sizeof(int), nullptr));
  }

  template <class... Args> static Outcome launch(cl_kernel kernel, const Args &...args) {
    return observe([&] { session().run(kernel, {{items}, {64}}, args...); });
  }
  Outcome run(const std::string &body, const std::string &before = "") const {
    return launch(kernel(body, before), out_, in_);
  }

  Memory out_, in_;

  void SetUp() override {
    Screening::SetUp();
    if (IsSkipped()) return;
    out_ = session().zeros<int>(items);
    in_ = session().buffer(ramp());
  }
};

MATCHER(IsScreened, "") {
  *result_listener << arg.log;
  return arg.screened == 1 && arg.exact == 0 && arg.reports.empty();
}

TEST_F(Screens, PassCommonIdioms) {
  for (const char *body : {
           "out[i] += in[i];",
           "out[i] = 1; if (in[i] % 3) out[i] = in[i];",
           "if (in[i] > 5) out[0] = 1;",
           "global char *b = (global char *)out; b[i] = b[in[i]] + 1;",
           "if (i) out[i] = out[0] + i;",
           "out[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); int x = out[i ^ 1]; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = x;",
           "atomic_add(out + in[i] % 7, 1);",
           "if (i < 99) out[1 + atomic_inc(out + 16383) % 9999] = i;",
           "local int a[64], b[64]; local int *p = a, *q = b; p[l] = i;\n"
           "for (int k = 0; k < in[3]; k++) { barrier(CLK_LOCAL_MEM_FENCE); q[l] = p[63 - l]; local int *t = p; p = q; "
           "q = t; }\n"
           "out[i] = p[l];",
           "out[i] = work_group_reduce_add(l) + sub_group_reduce_add(1);",
           "global int *p[2] = {out, out + 1}; *(p[i & 1] + (i & ~1)) = i;",
           "local int t[64]; event_t e = async_work_group_copy(t, in + (i - l), 64, 0); wait_group_events(1, &e);\n"
           "t[63 - l]++; barrier(CLK_LOCAL_MEM_FENCE);\n"
           "e = async_work_group_copy(out + (i - l), t, 64, 0); wait_group_events(1, &e);",
           "local int t[2][64]; event_t e[2]; e[0] = async_work_group_copy(t[0], in, 64, 0); int sum = 0;\n"
           "for (int k = 0; k < 99; k++) { if (k < 98) e[~k & 1] = async_work_group_copy(t[~k & 1], in + k, 64, 0);\n"
           "wait_group_events(1, &e[k & 1]); sum += t[k & 1][l ^ 1]; barrier(CLK_LOCAL_MEM_FENCE); } out[i] = sum;",
           "if (in[i] < 0) printf(\"never\");",
           "typedef struct { char c; int n[63]; } S; if (l == 0) { S s; s.c = 1; for (int k = 0; k < 63; k++) s.n[k] = "
           "k;\n"
           "((global S *)out)[i / 64] = s; }",
       })
    EXPECT_THAT(run(body), IsScreened()) << body;
}

TEST_F(Screens, MissNoSingleFaultInALargeLaunch) {
  for (const auto &[kind, body] : std::vector<std::pair<std::string, std::string>>{
           {"data-race", "out[i == 16000 ? 5 : i] = i;"},
           {"data-race", "out[i == 7001 ? 7000 : i] = i;"},
           {"data-race", "out[i == 7001 ? 7000 : i] += i;"},
           {"data-race", "int x = out[i == 7000 ? 7001 : in[i]]; if (i != 7000) out[i] = x + 1;"},
           {"data-race", "int x = out[i == 7001 ? 7000 : in[i]]; if (i != 7001) out[i] = x + 1;"},
           {"data-race", "global char *b = (global char *)out; b[i == 4097 ? 1 : i] = b[in[i]] + i / 4096 + 1;"},
           {"data-race", "if (i == 9000) out[0] = 2; else out[0] = 1;"},
           {"data-race", "local int t[64]; t[l] = i; barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "int x = t[i == 640 ? 1 : in[l]]; t[l] = x + 1; out[i] = x;"},
           {"data-race", "local int t[64]; t[l] = i; barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "int x = t[i == 641 ? 0 : in[l]]; t[l] = x + 1; out[i] = x;"},
           {"data-race",
            "typedef struct { int n[64]; } S; if (l == 0) ((global S *)out)[i / 64] = ((global const S *)in)[1];\n"
            "if (i == 9000) out[63] = -1;"},
           {"uninitialised-value",
            "local int t[64]; if (i != 9000) t[l] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[63 - l];"},
           {"uninitialised-value", "int a[4]; a[i == 9000] = 1; out[i] = a[0];"},
           {"barrier-divergence", "if (i == 9000) return; barrier(CLK_LOCAL_MEM_FENCE);"},
           {"barrier-divergence", "barrier(i == 9000 ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);"},
           {"barrier-divergence", "if (i != 9000) out[i] = sub_group_reduce_add(1);"},
           {"data-race", "global int *p[2] = {out, out + 1}; *(p[i & 1 && i != 9001] + (i & ~1)) = i;"},
           {"data-race", "local int t[64]; t[l] = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "event_t e = async_work_group_copy(t, in, 64, 0); barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "if (i == 9000) out[i] = t[l]; wait_group_events(1, &e);"},
           {"data-race", "local int t[64]; t[l] = 0; barrier(CLK_LOCAL_MEM_FENCE); if (i == 9000) out[i] = t[l];\n"
                         "event_t e = async_work_group_copy(t, in, 64, 0); wait_group_events(1, &e);"},
           {"data-race", "local int t[64]; t[l] = i; barrier(CLK_LOCAL_MEM_FENCE);\n"
                         "event_t e = async_work_group_copy(out + (i - l), t, 64, 0);\n"
                         "if (i == 9000 && out[i] < 0) t[0] = 1; wait_group_events(1, &e);"},
           {"data-race", "local int t[64], u[64]; t[l] = i; event_t e = async_work_group_copy(u, in, 64, 0);\n"
                         "wait_group_events(1, &e); if (i == 9000) out[i] = t[0];"},
           {"async-copy", "local int t[64]; event_t e = async_work_group_copy(t, in, 64, 0); if (i / 64 != 9) "
                          "wait_group_events(1, &e);"},
           {"async-copy", "local int t[64]; event_t e = async_work_group_copy(t, in + (i == 9000), 64, 0); "
                          "wait_group_events(1, &e);"},
           {"signed-overflow", "out[i] = i * 131081;"},
           {"out-of-bounds", "out[i] = in[i + (i == 16383)];"},
       }) {
    const Outcome outcome = run(body);
    ASSERT_THAT(outcome.reports, testing::Not(is_quiet)) << body;
    EXPECT_THAT(outcome.reports, Each(testing::Field(&Report::kind, kind))) << body;
  }
}

TEST_F(Screens, AreUndoneBeforeTheExactCheck) {
  const Outcome outcome = run("out[i] += 1 + in[i + (i == 16383)];");
  EXPECT_THAT(outcome.reports, is_one("out-of-bounds", "work-item (16383, 0, 0)"));
  std::vector<int> expected = ramp(1);
  expected.back() = 1;
  EXPECT_EQ(session().read<int>(out_), expected);
}

TEST_F(Screens, NameTheFirstWorkItemsOfARace) {
  const Outcome outcome = run("out[i % 8192] = i;");
  ASSERT_THAT(outcome.reports, is_one("data-race", "work-item (8192, 0, 0)"));
  EXPECT_THAT(outcome.reports[0].text, HasSubstr("work-item (0, 0, 0)"));
  EXPECT_EQ(outcome.reports[0].count, 8192);
}

TEST_F(Screens, GiveUpOnALoopThatAFaultKeepsGoing) {
  // In the exact check the first work-item has set the flag before any other looks.
  const Outcome outcome = run("local int flag; if (l == 0) flag = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
                              "if (l != 0) for (int k = 0; !flag; k = 1 - k) out[i] = k; else flag = 1;");
  EXPECT_THAT(outcome.reports, is_one("data-race"));
}

TEST_F(Screens, KeepTrackOfWhatHasBeenWritten) {
  const Memory fresh = unwritten();
  EXPECT_THAT(launch(kernel("if (i != 9000) out[i] = i;"), fresh, in_), IsScreened());
  EXPECT_THAT(launch(kernel("if (i != 9000) out[i] = in[i];"), out_, fresh), IsScreened());
  EXPECT_THAT(launch(kernel("out[i] = in[i];"), out_, fresh).reports, is_one("uninitialised-value", "offset 36000"));
}

TEST_F(Screens, ShareThePlanesOfOneBufferPassedTwice) {
  EXPECT_THAT(launch(kernel("out[i] = in[i] + 1;"), in_, in_), IsScreened());
  EXPECT_EQ(session().read<int>(in_), ramp(1));
  EXPECT_THAT(launch(kernel("out[i] = in[i == 9000 ? 0 : i] + 1;"), in_, in_).reports, is_one("data-race"));
}

TEST_F(Screens, CountTheRepeatsOfAReportedRule) {
  const Kernel faulty = kernel("out[i] = 7 / (in[i] % 4);\nif (in[0]) out[i] = in[i] + INT_MAX;");
  const Outcome outcome = observe([&] {
    for (int round = 0; round < 3; ++round) session().run(faulty, {{items}, {64}}, out_, in_);
  });
  ASSERT_THAT(outcome.reports, is_one("division-by-zero"));
  EXPECT_EQ(outcome.reports[0].count, 3 * items / 4);
  EXPECT_EQ(outcome.screened, 2);
  EXPECT_THAT(launch(faulty, out_, session().buffer(ramp(1))).reports, is_one("signed-overflow"));
}

TEST_F(Screens, FollowTheTexelsOfImages) {
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 128, .image_height = items / 128};
  const Memory image(create(clCreateImage, session().context, 0, &format, &shape, nullptr));
  const auto writer = [](const std::string &texel) {
    return kernel("int t = " + texel + "; if (t >= 0) write_imageui(to, (int2)(t % 128, t / 128), (uint4)(l));", "",
                  "write_only image2d_t to");
  };
  const Kernel reader = kernel("out[i] = read_imageui(from, (int2)(i % 128, i / 128)).x;", "",
                               "global int *out, read_only image2d_t from");
  EXPECT_THAT(launch(writer("i == 9000 ? -1 : i"), image), IsScreened());
  EXPECT_THAT(launch(reader, out_, image).reports, is_one("uninitialised-value"));
  EXPECT_THAT(launch(writer("i == 9000 ? i : -1"), image), IsScreened());
  EXPECT_THAT(launch(reader, out_, image), IsScreened());
  EXPECT_THAT(launch(writer("i == 9000 ? 0 : i"), image).reports, is_one("data-race"));
}

TEST_F(Screens, LeavePrintingToTheExactCheck) {
  testing::internal::CaptureStdout();
  run("if (i == 9000) printf(\"once\\n\");");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "once\n");
}

} // namespace
} // namespace runnel::test
