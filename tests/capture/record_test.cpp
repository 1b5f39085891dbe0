// `runnel record` and `runnel replay`, as a user runs them.
#include "fixture.h"

#include <nlohmann/json.hpp>

namespace runnel::test {
namespace {

namespace fs = std::filesystem;
using Record = Recordings;

class Scenes : public Recordings, public testing::WithParamInterface<std::pair<const char *, const char *>> {};

TEST_P(Scenes, ReplayToTheRecordedResults) {
  const auto [scene, reads] = GetParam();
  // With results, a replay would be set right after each launch.
  ASSERT_TRUE(ended(record({scene}, {"--results", "none"}), 0));
  EXPECT_TRUE(ended(tool("replay"), 0, {std::string(reads) + " reads gave the recorded bytes"}));
  ASSERT_TRUE(ended(record({scene}), 0));
  EXPECT_TRUE(ended(tool("diff"), 0, {"Verdict: they agree"}));
  ASSERT_TRUE(ended(tool("extract", {"--launch", "1", "-o", path("out")}), 0, {"gives the expected results"}));
  EXPECT_TRUE(ended(run_extracted(), 0, {"PASS"}));
}

INSTANTIATE_TEST_SUITE_P(Record, Scenes,
                         testing::Values(std::pair{"buffers", "4 of 4"}, std::pair{"images", "3 of 3"},
                                         std::pair{"host-pointers", "1 of 1"}, std::pair{"shared-memory", "2 of 2"},
                                         std::pair{"user-events", "1 of 1"}, std::pair{"unified-memory", "1 of 1"},
                                         std::pair{"command-buffer", "2 of 2"}, std::pair{"spirv", "2 of 2"}),
                         [](const auto &info) {
                           std::string name = info.param.first;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

struct Awkward {
  const char *name;
  Words scene;
  const char *printed, *gap = nullptr;
};
void PrintTo(const Awkward &given, std::ostream *out) { *out << given.name; }

class AwkwardPrograms : public Recordings, public testing::WithParamInterface<Awkward> {};

TEST_P(AwkwardPrograms, RunAsTheyDoAloneAndReplayOrSayWhatIsMissing) {
  const auto &[name, scene, printed, gap] = GetParam();
  const Finished recorded = record(scene);
  ASSERT_TRUE(ended(recorded, 0, {printed}));
  if (gap) {
    EXPECT_THAT(recorded.output, HasSubstr(std::string("not recorded: ") + gap));
    EXPECT_TRUE(ended(tool("diff", {"--timeout", "2"}), 1, {"Verdict: cannot tell. The recording lacks"}));
  } else {
    EXPECT_EQ(recorded.output, printed);
    EXPECT_TRUE(ended(tool("diff"), 0, {"Verdict: they agree"}));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Record, AwkwardPrograms,
    testing::Values(
        Awkward{"GatedExtension", {"behind-a-user-event", "extension"}, "got 315\n", "a call of clEnqueueCopyVENDOR"},
        Awkward{"GatedSystemMemory", {"behind-a-user-event", "system-memory"}, "got 15\n", "the kernel triple"},
        Awkward{"GatedRelay", {"behind-a-user-event", "relay"}, "got 315\n", "bytes that a write takes from a read"},
        Awkward{"GatedBlockingWrite", {"behind-a-user-event", "blocking-write"}, "got 615\n"},
        Awkward{"ChangedSource", {"pending-write", "changed"}, "got 15\n", "the bytes of a write whose source"},
        Awkward{"ChangedBesideSource", {"pending-write", "changed between rows"}, "got 15\n"},
        Awkward{"ReadIntoSource", {"pending-write", "read into"}, "got 15\n"},
        Awkward{"Cancelled", {"cancelled"}, "got 5\n"},
        Awkward{"Handshake", {"handshake"}, "got 7\n", "what the host wrote to shared memory"},
        Awkward{"LookUp", {"extended", "only a look-up"}, "got 15\n"},
        Awkward{"NvidiaBuffer", {"extended", "nvidia"}, "got 15\n"},
        Awkward{"VendorBuffer", {"extended", "vendor"}, "got 15\n", "memory from clCreateBufferVENDOR"},
        Awkward{"VendorArgument", {"extended", "argument"}, "got 15\n", "the kernel triple"},
        Awkward{"Imported", {"extended", "imported"}, "got 2071690107\n", "memory that is imported"}),
    testing::PrintToStringParamName());

TEST_F(Record, BinariesAndIncludedFilesReplayElsewhere) {
  write_file(path("my headers/factor.h"), "#pragma once\n#include <term.h>\n#include \"factor.h\"\n#define FACTOR 5\n");
  write_file(path("my headers/more/term.h"), "#define TERM 2\n");
  const Words scene{"cached-binary", path("my headers"), path("cache ")};
  ASSERT_TRUE(ended(run_command(Words{host} + scene), 0, {"compiled"}));

  ASSERT_TRUE(ended(record(scene, {"--use-binary-caches"}), 0, {"replays only on the same driver"}));
  EXPECT_TRUE(ended(tool("replay"), 0, {"1 of 1 reads"}));
  EXPECT_TRUE(ended(tool("replay", {"--on", "faulty"}), 1, {"only as a binary for Runnel"}));

  ASSERT_TRUE(ended(record(scene), 0, {"compiled"}));
  fs::remove_all(path("my headers"));
  const Finished from_cache = record(scene);
  ASSERT_TRUE(ended(from_cache, 0));
  EXPECT_EQ(from_cache.output, "");
  EXPECT_TRUE(ended(tool("replay", {"--on", "faulty"}), 0, {"Replaying on Faulty", "1 of 1 reads"}));
  ASSERT_TRUE(ended(tool("extract", {"-o", path("out")}), 0));
  EXPECT_TRUE(ended(run_extracted(), 0, {"PASS"}));
}

TEST_F(Record, TimesKernelsAndDrawsATimeline) {
  ASSERT_TRUE(ended(record({"buffers"}), 0));
  EXPECT_TRUE(ended(tool("replay", {"--list"}), 0, {"1  512", "triple (refused by the driver)", "4  16"}));
  for (const auto &[options, launches] :
       {std::pair<Words, std::vector<int>>{{}, {1, 3, 4}}, {{"--launch", "3"}, {3}}}) {
    const Finished replay = tool("replay", options + Words{"--timeline", path("timeline.json")});
    EXPECT_THAT(replay.output, testing::ContainsRegex("triple +" + std::to_string(launches.size()) + " +[0-9.]+ "));
    std::vector<int> drawn;
    const auto timeline = nlohmann::json::parse(contents_of(path("timeline.json")));
    for (const auto &event : timeline["traceEvents"])
      if (event["name"] == "triple" && event["ph"] == "X" && event["dur"] > 0) drawn.push_back(event["args"]["launch"]);
    EXPECT_EQ(drawn, launches);
  }
}

TEST_F(Record, DevicesAreNamedByIndexNameOrPath) {
  ASSERT_TRUE(ended(record({"grid-stride", "128", "in-order", "1"}, {"--on", driver("faulty.so")}), 0));
  EXPECT_TRUE(ended(tool("replay"), 0, {"Recorded on Faulty", "Replaying on Faulty"}));
  for (const auto &[name, platform] : {std::pair<std::string, std::string>{"0", "Runnel"},
                                       {"1", "Faulty"},
                                       {"UNN", "Runnel"},
                                       {path("vendors/other.icd"), "Faulty"}})
    EXPECT_TRUE(ended(tool("replay", {"--on", name}), 0, {"Replaying on " + platform})) << name;
  for (const char *name : {"9", "no such device"})
    EXPECT_TRUE(ended(tool("replay", {"--on", name}), 1, {"0: Runnel", "1: Faulty"}));
}

TEST_F(Record, LaunchesThatNeedAMissingExtensionAreSkippedAloud) {
  ASSERT_TRUE(ended(record({"with-halves"}), 0));
  EXPECT_TRUE(
      ended(tool("replay", {"--on", "Faulty"}), 0, {"add             3", "Skipped 2 launches that need cl_khr_fp16"}));
  EXPECT_TRUE(ended(tool("replay", {"--on", "Faulty", "--launch", "1"}), 1, {"needs cl_khr_fp16"}));
  EXPECT_TRUE(ended(tool("diff", {"--on", "Faulty"}), 1, {"needs cl_khr_fp16", "Verdict: cannot tell"}));
}

TEST_F(Record, UsesRunnelWhereNoDriverIsInstalled) {
  fs::create_directory(path("none"));
  const ScopedVariable vendors("OCL_ICD_VENDORS", path("none"));
  EXPECT_TRUE(ended(record({"grid-stride", "128", "in-order", "2"}), 0, {"sum 2"}));
}

TEST_F(Record, TheCheckerAndTheDebuggerTakeARecording) {
  // Quotes keep this macro out of the replay's options.
  ASSERT_TRUE(ended(record({"grid-stride", "\"2 - 1\"", "in-order", "1"}), 0));
  EXPECT_TRUE(ended(tool("check"), 66, {"race", "c[i] = a[i] + b[i];"}));
  EXPECT_TRUE(ended(tool("debug", {"--break", "3", "-batch", "-ex", "run", "-ex", "print count"}), 0,
                    {"c[i] = a[i] + b[i];", "$1 = 300"}));
}

TEST_F(Record, AnySpellingOfThePathServes) {
  file = folder.path.string() + "/.//run.rec";
  const Finished recorded = record({"grid-stride", "128", "in-order", "1"});
  EXPECT_THAT(recorded.output, Not(HasSubstr("runnel:")));
  EXPECT_FALSE(fs::exists(file + ".runnel-tail"));
  EXPECT_TRUE(ended(tool("diff"), 0, {"results of 1 launch and 1 read."}));
}

TEST_F(Record, MistakesAreToldAndLoseNothing) {
  ASSERT_TRUE(ended(record({"grid-stride", "128", "in-order", "2"}), 0));
  const std::string before = contents_of(file);
  EXPECT_TRUE(ended(tool("replay", {"--launch", "3"}), 1, {"there is no launch 3"}));
  EXPECT_TRUE(ended(tool("replay", {"--launch", "-1"}), 2));
  EXPECT_TRUE(ended(tool("replay", {"--timeline", file}), 1, {"would overwrite"}));
  EXPECT_TRUE(ended(tool("extract", {"-o", path("out")}), 1, {"no launch fails on Runnel"}));
  EXPECT_TRUE(ended(run_command({runnel_tool, "record", "-o", file}), 2));
  EXPECT_TRUE(ended(run_command({runnel_tool, "record", "-o", file, "--", "no-such-program"}), 127));
  EXPECT_TRUE(ended(run_command({runnel_tool, "record", "-o", file, "--", "sh", "-c", "exit 37"}), 37,
                    {"nothing was recorded"}));
  EXPECT_TRUE(ended(run_command({runnel_tool, "record", "-o", path("none/x"), "--", "true"}), 1, {"cannot write in"}));
  EXPECT_EQ(contents_of(file), before);
}

TEST_F(Record, NoOutputOverwritesAnInputOrAFileOfTheUsers) {
  ASSERT_TRUE(ended(record({"grid-stride", "128", "in-order", "1"}), 0));
  const std::string recording = contents_of(file), mine = path("mine.c"), source = path("k.cl");
  write_file(mine, "int main() {}");
  write_file(source, "kernel void k() {}");
  fs::create_hard_link(file, path("link.c"));
  for (const std::string &victim : {mine, path("link.c")})
    for (const Words &words : {Words{"check", file, "--json", victim},
                               {"check", file, "--sarif", victim},
                               {"extract", file, "-o", victim},
                               {"replay", file, "--timeline", victim},
                               {"analyze", source, "-o", victim},
                               {"layout", source, "-o", victim},
                               {"record", "-o", victim, "--", runnel_tool, "replay", file}})
      EXPECT_TRUE(ended(run_command(Words{runnel_tool} + words), 1, {"would overwrite"})) << words[0];
  EXPECT_TRUE(ended(tool("check", {"--json", path("both"), "--sarif", path("both")}), 1, {"another output"}));
  EXPECT_EQ(contents_of(file), recording);
  EXPECT_EQ(contents_of(mine), "int main() {}");

  ASSERT_TRUE(ended(tool("extract", {"-o", path("out")}), 0));
  write_file(path("out/reproducer.c"), "// An edit\n" + contents_of(path("out/reproducer.c")));
  EXPECT_TRUE(ended(tool("extract", {"-o", path("out")}), 1, {"would overwrite"}));
}

TEST_F(Record, OutputsArePrivateAndReplaceEarlierOnes) {
  const Words outputs{file, path("r.json"), path("r.sarif"), path("timeline"), path("r.c")};
  for (int run = 0; run < 2; ++run) {
    ASSERT_TRUE(ended(record({"grid-stride", "1", "in-order", "1"}), 0));
    EXPECT_TRUE(ended(tool("check", {"--json", outputs[1], "--sarif", outputs[2]}), 66));
    EXPECT_TRUE(ended(tool("replay", {"--timeline", outputs[3]}), 0));
    EXPECT_TRUE(ended(tool("extract", {"-o", outputs[4]}), 0));
    for (const std::string &output : outputs) {
      EXPECT_EQ(fs::status(output).permissions(), fs::perms{0600}) << output;
      fs::permissions(output, fs::perms{0644});
    }
  }
}

TEST_F(Record, NoSourceCommandsTheTerminal) {
  const char *source = "#line 1 \"\\033[2J.cl\"\nkernel void run(global int *out, global const float *in, int launch) "
                       "{ out[0] = in[1024]; } // \x1b]0;title\x07";
  ASSERT_TRUE(ended(record({"kernel", source, "1"}), 0));
  for (const Words &words : {Words{"check"}, {"diff"}, {"extract", "-o", path("out")}}) {
    const std::string output = tool(words[0].c_str(), {words.begin() + 1, words.end()}).output;
    EXPECT_THAT(output, HasSubstr("\\x1b[2J.cl"));
    EXPECT_EQ(output.find_first_of("\x1b\x07"), std::string::npos) << output;
  }
}

TEST_F(Record, ACrashLeavesTheFatalLaunch) {
  const char *source = R"(kernel void run(global int *out, global const float *in, int launch) {
    if (launch == 300) *(global volatile int *)(size_t)(in[0] < 0) = 1;
  })";
  ASSERT_TRUE(ended(record({"kernel", source, "300"}), 128 + SIGSEGV, {"ended by SIGSEGV"}));
  EXPECT_TRUE(ended(tool("replay", {"--list"}), 0, {"300  1024"}));
  EXPECT_TRUE(ended(tool("replay"), 1, {"crashes (SIGSEGV", ") in launch 300, kernel run"}));
}

TEST_F(Record, SurvivesTheDeathOfTheRecorderToo) {
  ASSERT_TRUE(ended(record({"killed"}), 128 + SIGKILL));
  std::string tail = contents_of(file + ".runnel-tail");
  fs::copy(file, path("copy"));
  file = path("copy");
  EXPECT_TRUE(ended(tool("replay"), 1, {"is truncated"}));
  write_file(file + ".runnel-tail", tail);
  EXPECT_TRUE(ended(tool("replay"), 0, {"add           300", "1 of 1 reads"}));
  tail[50] ^= 1;
  write_file(file + ".runnel-tail", tail);
  EXPECT_TRUE(ended(tool("replay"), 1, {"its tail fails its checksum"}));
}

TEST_F(Record, AFullDiskStopsTheRecordingAndNotTheProgram) {
  const Finished recorded = run_command(
      {"prlimit", "--fsize=1000000", runnel_tool, "record", "-o", file, "--", host, "stream", "40", "different"});
  EXPECT_TRUE(ended(recorded, 1, {"the recording stops here", "is incomplete"}));
  EXPECT_THAT(recorded.output, Not(HasSubstr("capture-host:")));
  EXPECT_TRUE(ended(tool("replay"), 1, {"is truncated"}));
}

TEST_F(Record, EachProcessHasItsOwnRecording) {
  ASSERT_TRUE(ended(record({"forks"}), 0, {"another process is recorded in"}));
  EXPECT_TRUE(ended(tool("replay"), 0, {"add             3", "2 of 2 reads"}));
  Words others;
  for (const auto &entry : fs::directory_iterator(folder.path))
    if (entry.path().string().starts_with(file + '.')) others.push_back(entry.path());
  ASSERT_EQ(others.size(), 1U);
  EXPECT_TRUE(ended(run_command({runnel_tool, "replay", others[0]}), 0, {"add             5", "1 of 1 reads"}));
}

TEST_F(Record, RepeatedDataIsStoredOnceAndMemoryStaysFlat) {
  const Finished streamed = record({"stream", "400", "same"});
  ASSERT_TRUE(ended(streamed, 0));
  EXPECT_LT(fs::file_size(file), 5U << 20);
  long early = 0, late = 0;
  std::istringstream(streamed.output) >> early >> late;
  EXPECT_GT(early, 0);
  EXPECT_LT(late - early, 8 << 10);
}

TEST_F(Record, WhatItCannotRecordIsToldAndKeepsDiffFromAgreeing) {
  ASSERT_TRUE(ended(record({"system-memory"}), 0, {"not recorded: the kernel triple"}));
  EXPECT_TRUE(ended(tool("diff"), 1, {"Verdict: cannot tell. The recording lacks the kernel triple"}));
}

} // namespace
} // namespace runnel::test
