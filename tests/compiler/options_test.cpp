#include "common/scratch.h"
#include "compiler/options.h"
#include "programs.h"

namespace runnel::compiler {
namespace {

using Words = std::vector<std::string>;

Words split(std::string_view text) { return split_options(text, CL_INVALID_BUILD_OPTIONS); }

TEST(Options, SplitAtAnyWhiteSpace) {
  EXPECT_EQ(split(" \t"), Words{});
  EXPECT_EQ(split(" -a\t-b\r\n-c "), (Words{"-a", "-b", "-c"}));
}

TEST(Options, QuotesAndEscapesGroup) {
  EXPECT_EQ(split(R"(-I "a b" -I"a b" -Ia\ b -I 'a b' -I'a b')"),
            (Words{"-I", "a b", "-Ia b", "-Ia b", "-I", "a b", "-Ia b"}));
  EXPECT_EQ(split(R"(-D P="a b" -DS=\"s\" -D"T=\"a b\"" -DQ='"q r"')"),
            (Words{"-D", "P=a b", "-DS=\"s\"", "-DT=\"a b\"", "-DQ=\"q r\""}));
}

TEST(Options, CharacterLiteralsApostrophesAndShellSyntaxStay) {
  const Words words{"-DA='a'", "-DB=' '", R"(-DC='\n')", R"(-DD='\'')", "-I/o'brien", "-I/d'arc", "-DX=$(y);`z`"};
  std::string text;
  for (const std::string &word : words) text += word + ' ';
  EXPECT_EQ(split(text), words);
}

TEST(Options, MacrosReachTheSource) {
  EXPECT_TRUE(built(R"(_Static_assert(A + B == 3 && C == 'c' && sizeof XM2S(a b) == 4, "");
                       #ifdef GONE
                       #error
                       #endif)",
                    "-DA -D B=2 -DC='c' -D XM2S(x)=#x -DGONE -UGONE"));
}

TEST(Options, OtherVendorsOptionsAreAccepted) {
  EXPECT_TRUE(built(kernel_with(""), "-cl-nv-verbose -cl-nv-arch sm_75 -cl-nv-cstd=CL1.1 -cl-nv-maxrregcount=32 -O5 "
                                     "-fno-bin-llvmir -cl-strict-aliasing -g3 -cl-std=CL2.1 -Wno-such-warning -Wall "
                                     "-Wno-c++11-narrowing"));
}

TEST(Options, BadOnesAreNamed) {
  for (const auto &[options, reason] : std::initializer_list<std::pair<const char *, const char *>>{
           {"-cl-bogus", "unknown option '-cl-bogus'"},
           {"-I a b", "unknown option 'b'; put a value with spaces in quotes"},
           {"-I \"a b", "never closed"},
           {"-D", "'-D' needs a value"},
           {"-D -w", "needs a macro's name"},
           {"-cl-std=CL9.9", "CL9.9"},
           {"-load x.so", "unknown option '-load'"},
           {"-Wl,-x", "unknown option"},
           {"-create-library", "only for clLinkProgram"}}) {
    const Result result = build(kernel_with(""), options, dialect);
    EXPECT_EQ(result.status, CL_INVALID_BUILD_OPTIONS) << options;
    EXPECT_THAT(result.log, HasSubstr(reason));
  }
}

TEST(Options, EachStepHasItsOwnCode) {
  EXPECT_EQ(compile("", "-bogus", {}, dialect).status, CL_INVALID_COMPILER_OPTIONS);
  const auto object = unit_of(compile("", "", {}, dialect));
  EXPECT_EQ(link({&object, 1}, "-bogus", dialect).status, CL_INVALID_LINKER_OPTIONS);
  EXPECT_EQ(link({&object, 1}, "-enable-link-options", dialect).status, CL_INVALID_LINKER_OPTIONS);
}

TEST(Options, SomeOutliveTheFrontEnd) {
  const CodeOptions plain = built("")->options;
  EXPECT_TRUE(plain.optimise && !plain.debug_info && !plain.flush_denormals && !plain.relaxed_math);
  const CodeOptions all = built("", "-cl-opt-disable -g -cl-denorms-are-zero -cl-fast-relaxed-math")->options;
  EXPECT_TRUE(!all.optimise && all.debug_info && all.flush_denormals && all.relaxed_math);
}

TEST(Options, TheSettingComesLast) {
  const std::string source = "_Static_assert(__OPENCL_C_VERSION__ == 300, \"\");";
  EXPECT_THAT(refusal(source, "-cl-std=CL1.2"), HasSubstr("static assertion"));
  const test::ScopedVariable setting("RUNNEL_BUILD_OPTIONS", "-cl-std=CL3.0");
  EXPECT_TRUE(built(source, "-cl-std=CL1.2"));
}

TEST(Options, SaveTempsLeavesSourceAndIrAtEveryBuild) {
  const test::ScratchFolder folder;
  const std::string source = kernel_with("p[0] = 1;");
  for (int round = 0; round < 2; ++round) {
    const auto unit = built(source, "-save-temps=\"" + folder.path.string() + "/temps\"");
    EXPECT_EQ(test::contents_of(unit->options.save_temps_prefix + ".cl"), source);
    EXPECT_THAT(test::contents_of(unit->options.save_temps_prefix + ".ll"), HasSubstr("spir_kernel void @k("));
    EXPECT_EQ(read_binary(write_binary(*unit))->options.save_temps_prefix, "");
    EXPECT_EQ(std::filesystem::remove_all(folder.path / "temps"), 3);
  }
}

} // namespace
} // namespace runnel::compiler
