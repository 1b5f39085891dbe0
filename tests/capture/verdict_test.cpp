// "Is it the driver, or my code?": `runnel diff` and `runnel extract`, with a driver that is faulty on purpose.
#include "fixture.h"

#include <csignal>

namespace runnel::test {
namespace {

Words both() { return {"--on", "Runnel", "--on", "Faulty"}; }

/// The kernel that capture-host launches. `faulty` is 1 on the faulty driver.
std::string kernel(const std::string &type, const std::string &body, const std::string &before = "") {
  return "#ifdef FAULTY\n#define faulty 1\n#else\n#define faulty 0\n#endif\n" + before + "\nkernel void run(global " +
         type + " *out, global const float *in, int launch) {\n  size_t i = get_global_id(0);\n  " + body + "\n}\n";
}

std::string crashing() {
  return kernel("int", "out[i] += launch; if (faulty && launch == 2 && i == 700) "
                       "*(global volatile int *)(size_t)(in[0] < 0) = 1;");
}

/// Moves a float by some ulps, on the faulty driver alone.
constexpr const char *nudge = "#define nudge(x, ulps) as_float(as_int(x) + faulty * (ulps))";

/// `stale` is 1 where the faulty driver optimises.
constexpr const char *stale = "#ifdef FAULTY_OPTIMISER\n#define stale 1\n#else\n#define stale 0\n#endif";

struct Case {
  const char *name;
  std::string source;
  Words expected;
  int status = 1;
};
void PrintTo(const Case &given, std::ostream *out) { *out << given.name; }

std::vector<Case> cases() {
  return {
      {"Agree",
       kernel("float", "out[i] += in[i];"),
       {"3 launches and 1 read.", "checker is quiet", "Verdict: they agree"},
       0},
      {"PaddingDoesNotCount",
       kernel("float3", "((global float4 *)out)[i] = (float4)(in[i], 1, 2, faulty);"),
       {"Verdict: they agree"},
       0},
      {"AVectorsPaddingThroughACast",
       kernel("float", "((global float3 *)out)[i] = in[i]; if (faulty) out[4 * i + 3] = NAN;"),
       {"Verdict: rounding", "padding"}},
      {"AStructsPaddingThroughACast",
       kernel("int",
              "item made = {1, {2, 3, 4}}; ((global item *)out)[i] = made;"
              "if (faulty) out[8 * i + 2] = INT_MIN, out[8 * i + 7] = INT_MAX;",
              "typedef struct { int tag; int3 place; } item;"),
       {"Verdict: rounding", "padding"}},
      {"PaddingExcusesNoComponent",
       kernel("float", "((global float3 *)out)[i] = in[i]; if (faulty) out[4 * i + 3] = 5, out[4 * i + 2] += i == 9;"),
       {"out[38]", "Verdict: the driver"}},
      {"AFourthComponentIsNoPadding",
       kernel("float", "((global float4 *)out)[i].xyz = in[i]; if (faulty) out[4 * i + 3] = 5;"),
       {"Verdict: the driver"}},
      {"EitherZeroMayBeTheGreater",
       kernel("float4",
              "float z = in[i] * 0; float4 v = (float4)(fmax(z, -z), min(-z, z), clamp((float2)(-z), z, 1.0f));"
              "out[i] = 1 / (faulty ? -v : v);"),
       {"Verdict: rounding", "sign of a zero"}},
      {"ALoneZeroKeepsItsSign",
       kernel("float", "out[i] = (faulty ? -1 : 1) / fmax(in[i] * 0, -1.0f);"),
       {"Verdict: the driver"}},
      {"CannotTellWhereAnOptimiserMeetsPunning",
       kernel("float", "out[i] = 1; ((global int *)out)[i] = 0x40000000; out[i + 1024] = stale ? 1 : out[i];", stale),
       {"Verdict: cannot tell. The kernel may access one object through pointers to different types"}},
      {"PunningExcusesNoUnoptimisedFault",
       kernel("float", "((global int *)out)[i] = 0x40000000; out[i] += faulty;"),
       {"Verdict: the driver"}},
      {"AnOptimiserIsBlamedWithoutPunning",
       kernel("float", "((global float4 *)out)[i] = stale + ((global const uchar *)in)[i];", stale),
       {"Verdict: the driver"}},
      {"YourCode",
       kernel("float", "out[i] = fmin(fabs(in[i + 1]), 0.0f);"),
       {"The checker has 1 report", "in[i + 1]", "Verdict: your code. The results agree this time"}},
      {"YourCodeWhereTheyDiffer",
       kernel("int", "out[i / 2] = i + faulty * 2;"),
       {"First difference: launch 1", "race", "Verdict: your code"}},
      {"YourCodeIsNotBlamedForRounding",
       kernel("float", "out[i] = launch == 3 ? fmin(fabs(in[i + 1]), 0.0f) : as_float(as_int(1.0f) + faulty);"),
       {"First difference: launch 1", "in[i + 1]", "Verdict: your code. The results differ only by rounding"}},
      {"Rounding",
       kernel("float4", "out[i].z = as_float(as_int(in[i]) + (faulty && launch > 1 && i >= 2 ? 3 : 0));"),
       {"First difference: launch 2, kernel run", "argument 0 (float4* out), element 2, out[2].z", "Runnel  2\n",
        "Faulty  2.0000007  (3 ulps", "1022 of its 8192 values differ", "Verdict: rounding"}},
      {"RoundingThatGrows",
       kernel("int", "float square = in[i] * in[i]; out[i] = (in[i] * in[i] - square) * 1e12f;",
              "#if faulty\n#pragma OPENCL FP_CONTRACT OFF\n#endif"),
       {"Verdict: rounding", "such changes alone move these results"}},
      {"AtomicOrder",
       kernel("int", "if (launch == 1) out[1 + atomic_inc(out)] = faulty ? i ^ 1 : i;"),
       {"First difference: launch 1", "Verdict: atomic order"}},
      {"AtomicsExcuseNoWrongSum",
       kernel("int", "atomic_add(out, faulty && i == 9 ? 2 : 1);"),
       {"Runnel                1024", "Faulty                1025", "Verdict: the driver"}},
      {"DriverStandsAlone",
       kernel("item", "out[i].place.y = in[i]; out[i].counts[1] = -launch - (faulty && launch == 2 && i == 77);",
              "typedef float real;\nstruct point { real x, y; };\n"
              "typedef struct { char tag; struct point place; short counts[2]; } item;"),
       {"First difference: launch 2", "argument 0 (item* out), element 77, out[77].counts[1]",
        "Faulty                -3", "the scalar reference  -2",
        "Verdict: the driver. Faulty stands alone against Runnel and the scalar reference"}},
      {"RoundingHidesNoLaterFault",
       kernel("real", "out[i] = in[i] * (faulty && launch == 1 ? 1 + DBL_EPSILON : faulty && launch == 3 ? 2 : 1);",
              "typedef double real;"),
       {"First difference: launch 1", "A later difference: launch 3", "Verdict: the driver"}},
      {"DriverCrashes",
       crashing(),
       {"First difference: launch 2", "Faulty crashes (SIGSEGV", "Verdict: the driver", "extract --launch 2"}},
      {"ChaosIsRounding",
       kernel("float", "float x = nudge(sin(in[i]), 3) * 43758.5f; out[i] = x - floor(x);", nudge),
       {"Verdict: rounding"}},
      {"ChaosExcusesOnlyItsOwnRange",
       kernel("float", "out[i] = sin(in[i]) * 1e4f; out[i] -= floor(out[i]); out[i] += faulty * 30;"),
       {"Verdict: the driver"}},
      {"DivisionMayBeInexact",
       kernel("int", "out[i] = nudge((float)(3 * i + 3) / (launch + 2), -2);", nudge),
       {"Verdict: rounding"}},
      {"ABranchMayGoTheOtherWay",
       kernel("int", "out[i] = nudge(exp(log(in[i])), 2) > in[i] ? 1000 : 0;", nudge),
       {"Verdict: rounding"}},
      {"NativeFunctionsMayBeCoarse",
       kernel("float", "out[i] = native_sin(in[i]) + faulty * 3e-4f;"),
       {"Verdict: rounding"}},
      {"NativeFunctionsExcuseNoHundredth",
       kernel("float", "out[i] = native_exp(in[i] / 8) * (faulty ? 1.01f : 1);"),
       {"Verdict: the driver"}},
      {"NativeFunctionsMayUnderflowEarly",
       kernel("int", "out[i] = as_int(faulty ? exp(-88 - in[i]) : native_exp(-88 - in[i]));"),
       {"Verdict: rounding"}},
      {"TheValueThatIsShownIsTheWrongOne",
       kernel("float", "out[i] = native_exp(in[i]) * (1 + faulty * (i == 900 ? 1 : 1e-4f));"),
       {"out[900]", "Verdict: the driver"}},
      {"ALargeValueExcusesNoSmallOne",
       kernel("float", "out[i] = exp(in[i]) * (faulty && i == 0 ? 1.01f : 1);"),
       {"out[0]", "Verdict: the driver"}},
      {"APoleExcusesNoOtherValue",
       kernel("double2", "out[i] = 1 / (sqrt((double2)(i + 2)) - in[i] + 1e-30) * (faulty && i == 0 ? 2 : 1);"),
       {"out[0].x", "Verdict: the driver"}},
      {"HalvesAreJudgedToo",
       kernel("half", "out[i] = (half)in[i] * 0.3h; if (faulty) out[i] += out[i] / 32;",
              "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"),
       {"Verdict: the driver"}},
      {"CannotTellJustBeyondTheBound",
       kernel("float", "out[i] = nudge(exp(in[i]), 100);", nudge),
       {"Verdict: cannot tell. These results may depend on rounding"}},
      {"CannotTellWhereMacrosMakeAnotherProgram",
       kernel("int", "\n#ifdef __FAULTY_VENDOR__\nout[i] = 1;\n#endif"),
       {"Verdict: cannot tell. The source depends on macros"}},
      {"MacrosThatChangeNothingExcuseNothing",
       kernel("int", "out[i] = faulty;", "#ifdef __FAULTY_VENDOR__\n#define UNUSED\n#endif"),
       {"Verdict: the driver"}},
      {"CannotTellWithoutABuild",
       kernel("int", "out[i] = 1;", "#if faulty\n#error no such feature\n#endif"),
       {"no such feature", "Verdict: cannot tell. The build fails on Faulty"}},
      {"CannotTellWhatSubGroupsDo",
       kernel("int", "out[i] = get_sub_group_size() + faulty;"),
       {"Verdict: cannot tell. These results may depend on the size of sub-groups"}},
      {"ASaturatingConversionIsDefined",
       kernel("int", "out[i] = faulty ? INT_MIN : convert_int_sat(in[i] * 1e12f);"),
       {"Verdict: the driver"}},
      {"AHarmlessFaultOfAnEarlierLaunchExcusesNothing",
       kernel("int", "out[i] = launch == 1 ? (INT_MAX + launch) * 0 : faulty;"),
       {"First difference: launch 2", "Verdict: the driver"}},
      {"YourStrayAccessInAnEarlierLaunch",
       kernel("int", "out[i] = launch == 1 ? fmin(fabs(in[i + 1]), 0.0f) : faulty;"),
       {"First difference: launch 2", "Verdict: your code"}},
      {"YourOverflow", kernel("int", "out[i] = (int)i * 1103515245 + faulty;"), {"Verdict: your code"}},
      {"YourConversion", kernel("int", "out[i] = (int)(in[i] * 1e12f) ^ faulty;"), {"Verdict: your code"}},
      {"YourNaN", kernel("float", "out[i] = max(sqrt(-in[i]), 1.0f) + faulty;"), {"Verdict: your code"}},
  };
}

class Verdicts : public Recordings, public testing::WithParamInterface<Case> {};

TEST_P(Verdicts, Diff) {
  ASSERT_TRUE(ended(record({"kernel", GetParam().source, "3"}), 0));
  EXPECT_TRUE(ended(tool("diff", both()), GetParam().status, GetParam().expected));
}

INSTANTIATE_TEST_SUITE_P(Each, Verdicts, testing::ValuesIn(cases()), testing::PrintToStringParamName());

using Diff = Recordings;

TEST_F(Diff, AgainstTheRecordedResults) {
  const std::string source = kernel("int", "out[i] += 1 + (faulty && launch == 2 && i == 5);");
  ASSERT_TRUE(ended(record({"kernel", source, "3"}, {"--on", driver("faulty.so")}), 0));
  EXPECT_TRUE(ended(tool("diff", {"--on", "Runnel"}), 1,
                    {"First difference: launch 2", "out[5]", "The recorded run on Faulty stands alone"}));
  ASSERT_TRUE(ended(record({"kernel", source, "3"}, {"--results", "none", "--on", driver("faulty.so")}), 0));
  EXPECT_TRUE(ended(tool("diff", {"--on", "Runnel"}), 1, {"one of launches 1 to 3", "out[5]", "Verdict: the driver"}));
  ASSERT_TRUE(ended(record({"kernel", crashing(), "3"}, {"--on", driver("faulty.so")}), 128 + SIGSEGV));
  EXPECT_TRUE(ended(tool("diff", {"--on", "Runnel"}), 1,
                    {"launch 2", "the recorded run on Faulty crashes", "Verdict: the driver"}));
  EXPECT_TRUE(ended(tool("diff"), 1, {"launch 2", "Verdict: the driver"}));
}

TEST_F(Diff, TakesATolerance) {
  ASSERT_TRUE(ended(record({"kernel", kernel("float", "out[i] = in[i] * (faulty ? 1.001f : 1);"), "2"}), 0));
  for (const Words &enough : {Words{"--tolerance", "2e-3"}, Words{"--absolute-tolerance", "0.04"}})
    EXPECT_TRUE(ended(tool("diff", both() + enough), 0, {"Verdict: they agree. Every value is within the tolerance"}));
  EXPECT_TRUE(ended(tool("diff", both() + Words{"--tolerance", "5e-4"}), 1, {"Verdict: the driver"}));
  EXPECT_TRUE(ended(tool("diff", {"--tolerance", "-1"}), 2));
}

TEST_F(Diff, TakesARangeOfLaunches) {
  const char *body = "out[i] += launch + (faulty && launch % 3 == 2);";
  ASSERT_TRUE(ended(record({"kernel", kernel("int", body), "6"}), 0));
  EXPECT_TRUE(ended(tool("diff", both()), 1, {"First difference: launch 2"}));
  EXPECT_TRUE(ended(tool("diff", both() + Words{"--launches", "3-"}), 1,
                    {"First difference: launch 5", "Verdict: the driver"}));
  EXPECT_TRUE(
      ended(tool("diff", both() + Words{"--launches", "3-4"}), 0, {"No difference in the results of 2 launches"}));
  for (const char *range : {"0", "4-3", "7", "x", "1-2-3"})
    EXPECT_TRUE(ended(tool("diff", {"--launches", range}), 2)) << range;
}

TEST_F(Diff, TwoDriversThatDifferFromTheReferenceAreNotBlamed) {
  ASSERT_TRUE(ended(record({"kernel", kernel("int", "out[i] = faulty;"), "1"}), 0));
  EXPECT_TRUE(
      ended(tool("diff", both() + Words{"--on", driver("faulty too.so")}), 1, {"Verdict: cannot tell. No single"}));
}

TEST_F(Diff, GroupsThatAreTooLargeAreLeftToTheDriverAndNotHeldAgainstIt) {
  ASSERT_TRUE(ended(record({"kernel", kernel("int", "out[i] = i;"), "1", "512"}), 0));
  EXPECT_TRUE(ended(tool("replay", {"--on", "Faulty"}), 0, {"chose the groups of 1 launch,", "1 of 1 reads"}));
  EXPECT_TRUE(ended(tool("diff", both()), 0));
  ASSERT_TRUE(ended(record({"kernel", kernel("int", "out[i] = get_local_id(0) + faulty;"), "1", "512"}), 0));
  EXPECT_TRUE(ended(tool("diff", both()), 1, {"Verdict: cannot tell. The recorded groups are too large"}));
}

TEST_F(Diff, GroupsThatTheDriverChoosesAreNotHeldAgainstIt) {
  ASSERT_TRUE(ended(record({"kernel", kernel("int", "out[i] = get_group_id(0) + faulty;"), "1", "0"}), 0));
  EXPECT_TRUE(
      ended(tool("diff", both()), 1, {"Verdict: cannot tell. These results may depend on the size of work-groups"}));
}

TEST_F(Diff, ABuildOrLaunchThatFailedIsTriedOnEachSide) {
  ASSERT_TRUE(ended(
      record({"kernel", kernel("int", "", "#if faulty\n#error refused\n#endif"), "1"}, {"--on", driver("faulty.so")}),
      1));
  EXPECT_TRUE(ended(tool("diff", both()), 1,
                    {"a build before the first launch", "Runnel builds it", "The build fails on Faulty"}));
  ASSERT_TRUE(ended(record({"kernel", kernel("int", ""), "1", "512"}, {"--on", driver("faulty.so")}), 1));
  EXPECT_TRUE(ended(tool("diff", both()), 1, {"launch 1, kernel run", "Runnel runs it", "The launch fails on Faulty"}));
  ASSERT_TRUE(ended(record({"kernel", kernel("int", "", "// fatal to Faulty"), "1"}, {"--on", driver("faulty.so")}),
                    128 + SIGABRT));
  EXPECT_TRUE(ended(tool("diff", {"--on", "Runnel"}), 1,
                    {"the recorded run on Faulty crashes (SIGABRT)", "Verdict: the driver"}));
}

TEST_F(Diff, VariablesOfAProgramStartAfreshInEachRunOnly) {
  const std::string counting = "if (i == 0) out[0] = ++count";
  ASSERT_TRUE(ended(record({"kernel", kernel("int", counting + ";", "global int count;"), "3"}), 0));
  EXPECT_TRUE(ended(tool("diff", both()), 0));
  ASSERT_TRUE(
      ended(record({"kernel", kernel("int", counting + " + (faulty && launch == 3);", "global int count;"), "3"}), 0));
  EXPECT_TRUE(ended(tool("diff", both()), 1, {"the scalar reference  3", "Faulty stands alone"}));
}

TEST_F(Diff, ALaunchThatNeverEndsIsStopped) {
  ASSERT_TRUE(ended(record({"kernel", kernel("volatile int", "while (faulty && i == 0 && !out[0]) {}"), "1"}), 0));
  EXPECT_TRUE(
      ended(tool("diff", both() + Words{"--timeout", "3"}), 1, {"comes to no end within 3 s", "Verdict: cannot tell"}));
}

TEST_F(Diff, TheGridStrideSumHasNoRace) {
  ASSERT_TRUE(ended(record({"grid-stride", "128", "in-order", "4096"}), 0, {"sum 4096"}));
  EXPECT_TRUE(ended(tool("diff", both()), 0, {"4096 launches", "The checker is quiet"}));
}

TEST_F(Diff, TheGridStrideSumRacesWithAStrideOfOneOrNoOrder) {
  for (const Words &how : {Words{"1", "in-order", "4"}, Words{"128", "out-of-order", "4"}}) {
    ASSERT_TRUE(ended(record(Words{"grid-stride"} + how), 0));
    EXPECT_TRUE(ended(tool("diff", both()), 1, {"race", "Verdict: your code"}));
  }
}

TEST_F(Diff, ADriverThatLosesAQueuedLaunchIsBlamed) {
  ASSERT_TRUE(ended(record({"grid-stride", "128", "in-order", "300"}), 0));
  EXPECT_TRUE(
      ended(tool("diff", {"--on", "Runnel", "--on", driver("faulty hasty.so")}), 1,
            {"First difference: launch 101, kernel add", "argument 2 (int* c), element 0", "queued                 100",
             "Verdict: the driver. Faulty is right when each command is waited for"}));
}

using Extract = Recordings;

TEST_F(Extract, ACrashShrinksToOneGroup) {
  ASSERT_TRUE(ended(record({"kernel", crashing(), "3"}), 0));
  ASSERT_TRUE(ended(tool("extract", {"--on", "Faulty", "-o", path("out")}), 0,
                    {"Launch 2, kernel run: Faulty crashes", "from 16 to 1 work-group"}));
  EXPECT_THAT(contents_of(path("out/reproducer.c")), HasSubstr("offset[] = {640, 0, 0}, global[] = {64, 0, 0}"));
  EXPECT_TRUE(ended(run_extracted(driver("faulty.so")), 128 + SIGSEGV));
  EXPECT_TRUE(ended(run_extracted(), 0, {"PASS"}));
}

TEST_F(Extract, AWrongGroupKeepsItsNumberAndOnlyItsData) {
  const std::string source =
      kernel("float", "out[i] = in[i] + (faulty && get_group_id(0) == 11 && get_local_id(0) == 3);",
             "// Text stays text: \"*/ %s ?\?/ \\n \xe9");
  ASSERT_TRUE(ended(record({"kernel", source, "1"}), 0));
  ASSERT_TRUE(
      ended(tool("extract", {"--on", "Faulty", "-o", path("out")}), 0, {"wrong results", "from 16 to 1 work-group"}));
  EXPECT_TRUE(ended(run_extracted(driver("faulty.so")), 1, {"element 707: got 27.62", "FAIL: 1 wrong"}));
  EXPECT_TRUE(ended(run_extracted(), 0, {"PASS"}));
  const auto shrunk = std::filesystem::file_size(path("out/reproducer.c"));
  ASSERT_TRUE(ended(tool("extract", {"--on", "Faulty", "--whole", "-o", path("whole.c")}), 0));
  EXPECT_LT(2 * shrunk, std::filesystem::file_size(path("whole.c")));
}

} // namespace
} // namespace runnel::test
