#include "programs.h"

#include <fmt/core.h>

#include <fstream>

namespace runnel::compiler {
namespace {

bool holds(const std::string &condition, const std::string &options = "") {
  return build("#if !(" + condition + ")\n#error\n#endif", options, dialect).status == CL_SUCCESS;
}

TEST(Language, MacrosDescribeTheDialect) {
  EXPECT_TRUE(holds("__OPENCL_C_VERSION__ == CL_VERSION_3_1 && __opencl_c_subgroups", "-cl-std=CL3.1"));
  EXPECT_TRUE(holds("__OPENCL_VERSION__ == 310 && __OPENCL_C_VERSION__ == 120 && __IMAGE_SUPPORT__"));
  EXPECT_TRUE(holds("__ENDIAN_LITTLE__ && cl_khr_fp64 && cl_khr_subgroups"));
  EXPECT_TRUE(holds("__opencl_c_images && __opencl_c_int64", "-cl-std=CL3.0"));
  EXPECT_TRUE(holds("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math"));
  for (const char *version : {"-cl-std=CL1.1", "-cl-std=CL1.2", "-cl-std=CL2.0", "-cl-std=CL3.0"})
    for (const std::string macro : {"__SPIR__", "cl_intel_subgroups", "cl_amd_media_ops", "__opencl_c_pipes"})
      EXPECT_FALSE(holds("defined " + macro, version)) << macro << version;
}

TEST(Language, PragmasWarnOnlyOfAbsentExtensions) {
  const auto enabling = [](const std::string &name) { return "#pragma OPENCL EXTENSION " + name + " : enable\n"; };
  EXPECT_TRUE(built(enabling("cl_khr_subgroups") + enabling("cl_khr_byte_addressable_store")));
  EXPECT_TRUE(built(enabling("cl_amd_fp64") + "_Static_assert(sizeof 1.0 == 8, \"\");", "-cl-std=CL1.1"));
  EXPECT_THAT(build(enabling("cl_none"), "", dialect).log,
              HasSubstr("warning: the device does not have the extension"));
  EXPECT_TRUE(built(enabling("cl_none"), "-w"));
}

TEST(Language, OldVersionsHaveStaticAndPrintf) {
  EXPECT_TRUE(built(kernel_with("printf(\"%d\", f());", "static int f(void) { return 1; }"), "-cl-std=CL1.1"));
}

TEST(Language, LooseConversionsOnlyWarn) {
  const std::string source = kernel_with("global float *q = p; *q = 1;");
  const Result result = build(source, "", dialect);
  EXPECT_EQ(result.status, CL_SUCCESS);
  EXPECT_THAT(result.log, HasSubstr("program.cl:2:15: warning: incompatible pointer types"));
  EXPECT_THAT(refusal(source, "-Werror"), HasSubstr("error: incompatible pointer types"));
}

TEST(Language, AChainOfComparisonsOnlyWarns) {
  const std::string source = kernel_with("p[0] = 0 < p[1] < 2;");
  EXPECT_THAT(build(source, "", dialect).log, HasSubstr("warning: chained comparison"));
  EXPECT_TRUE(built(source, "-w"));
}

TEST(Language, SourceMayComeAsEditorsSaveIt) {
  const std::string mark = "\xEF\xBB\xBF";
  for (const std::string &source :
       {mark + "kernel void k() {}", "#define A\n" + mark + "#define B\nkernel void k() {}",
        std::string("#define K \\\r\n kernel\r\nK void k() {}\r\n"),
        std::string("// caf\xE9\nkernel void k() {} // \xFC"), std::string("kernel void k() {}") + '\0'})
    EXPECT_EQ(built(source)->kernels.size(), 1);
}

TEST(Language, LongLongIsLongWithAWarning) {
  for (const std::string type : {"unsigned long long", "unsigned long long int", "long unsigned long"}) {
    const std::string source =
        kernel_with(fmt::format("{0} x = 1; ulong *same = &x; p[0] = clz(x) + ({0})*same;", type));
    EXPECT_THAT(build(source, "", dialect).log, HasSubstr("warning: 'long long' is reserved"));
    EXPECT_THAT(build(source, "", dialect).log, Not(HasSubstr("incompatible")));
    EXPECT_TRUE(built(source, "-w"));
    EXPECT_THAT(refusal(source, "-Werror"), HasSubstr("'long long'"));
  }
  EXPECT_THAT(refusal(kernel_with("long double x;")), HasSubstr("'long double' is reserved"));
  EXPECT_TRUE(built(kernel_with(R"(_Static_assert(sizeof 1ll == 8 && sizeof 1LLU == 8 && U64(0) - 1 == ULONG_MAX, "");
                                   ulong2 v = (ulong2)(p[0]) * 3ULL; p[0] = clz(v.x + 1ULL);)",
                                "#define U64(x) x##ULL\n")));
}

TEST(Errors, ShowPlaceAndLine) {
  EXPECT_THAT(refusal(kernel_with("  p[0] = q;")),
              HasSubstr("program.cl:2:10: error: use of undeclared identifier 'q'\n  p[0] = q;\n         ^\n"));
}

TEST(Errors, NameWhatIsUndefined) {
  EXPECT_EQ(refusal(kernel_with("  p[0] = f(1);", "int f(int);")),
            "program.cl:2:10: error: undefined function 'f'\n  p[0] = f(1);\n         ^\n");
  EXPECT_THAT(refusal(kernel_with("p[0] = v;", "extern constant int v;")),
              HasSubstr("program.cl:1:21: error: undefined variable 'v'"));
  EXPECT_THAT(refusal(kernel_with("p[0] = getpid();", "int getpid(void);")), HasSubstr("undefined function 'getpid'"));
}

TEST(Errors, NameRecursion) {
  EXPECT_THAT(refusal(kernel_with("k(p);")), HasSubstr("program.cl:2:1: error: recursion"));
  EXPECT_THAT(
      refusal(kernel_with("p[0] = f(1);", "int g(int);\nint f(int x) { return g(x); }\n"
                                          "int g(int x) { return f(x); }\n")),
      HasSubstr("program.cl:3:23: error: recursion is not allowed in OpenCL C: 'f' calls itself (f -> g -> f)"));
}

TEST(Errors, CodeThatNoKernelReachesIsForgiven) {
  EXPECT_TRUE(built(kernel_with("", "int absent(void); int f(void) { return f() + absent(); }")));
}

TEST(Errors, WhatNoDeviceCanRunIsRefused) {
  for (const char *statement : {"__asm__ volatile(\"nop\");", "asm(\"nop\");", "asm volatile(\"nop\");"})
    EXPECT_THAT(refusal(kernel_with(statement)), HasSubstr("error: inline assembly is not supported"));
  EXPECT_THAT(refusal(kernel_with("__builtin_alloca(p[0]);"), "-w"), HasSubstr("fixed size"));
  EXPECT_THAT(refusal("kernel void k(read_only pipe int p) {}", "-cl-std=CL2.0"), HasSubstr("pipe"));
  EXPECT_THAT(refusal("#include \"/dev/null\""), HasSubstr("cannot open file"));
}

TEST(Errors, WhatClangRejectsSilentlyGetsAMessage) {
  EXPECT_THAT(refusal(kernel_with("event_t e[2] = {0, 0};")), HasSubstr("program.cl:2:16: error: this initialiser"));
}

TEST(Errors, ClangsCrashPragmasDoNothing) {
  EXPECT_TRUE(built("#pragma clang __debug crash\n#pragma clang __debug llvm_fatal_error\n"));
}

std::string assigning(const std::string &expression) { return kernel_with("int a = p[1]; p[0] = " + expression + ";"); }

TEST(Limits, Brackets) {
  const auto nested = [](const char *open, int depth) { return repeated(open, depth) + "a" + repeated(")", depth); };
  EXPECT_TRUE(built(assigning(nested("(", 1000))));
  EXPECT_THAT(refusal(assigning(nested("(", 100'000))), HasSubstr("brackets nest more than 1024 deep"));
  EXPECT_THAT(refusal("#define F(x) x\n" + assigning(nested("F(", 100'000))), HasSubstr("brackets nest more"));
  EXPECT_THAT(refusal("#if " + nested("(", 100'000) + "\n#endif"), HasSubstr("brackets nest more"));
}

TEST(Limits, Chains) {
  EXPECT_TRUE(built(assigning(repeated("a + ", 9'900) + "a")));
  EXPECT_TRUE(built(assigning(repeated("(int)", 2'000) + "a")));
  for (const char *link : {"a + ", "~", "a, "})
    EXPECT_THAT(refusal(assigning(repeated(link, 200'000) + "a")), HasSubstr("more than 10000 operators"));
  EXPECT_THAT(refusal("#if " + repeated("!", 5'000'000) + "1\n#endif"), HasSubstr("nests too deeply"));
}

TEST(Limits, LongListsAndLongFunctionsAreNotChains) {
  EXPECT_TRUE(built(kernel_with("p[0] = t[p[1]];", "constant int t[] = {" + repeated("-1,", 12'000) + "};")));
  EXPECT_TRUE(built(kernel_with(repeated("++p[0]; {}", 6'000))));
}

TEST(Limits, Sizes) {
  EXPECT_THAT(refusal(std::string((64 << 20) + 1, ' ')), HasSubstr("the limit is 64 MiB"));
  EXPECT_GE(built(kernel_with("int a[1 << 20]; a[p[0]] = 1;"))->kernels[0].private_bytes, 4 << 20);
  EXPECT_THAT(refusal(kernel_with("f(p);", "void f(global int *p) { char a[1L << 40]; a[*p] = 1; }")),
              HasSubstr("bytes of private memory for each work-item, and the limit is 64 MiB"));
  EXPECT_THAT(refusal(kernel_with("p[0] = t[p[1]];", "constant int t[1L << 32] = {1};")), HasSubstr("1024 MiB"));
}

TEST(Limits, CallsThatDoubleAtEachLevelCountOnlyIfTheyMustBeInlined) {
  std::string functions;
  for (int level = 1; level <= 80; ++level)
    functions += fmt::format("void f{0}(void) {{ f{1}(); f{1}(); }}\n", level, level - 1);
  EXPECT_TRUE(built(kernel_with("f80();", "void f0(void) {}\n" + functions)));
  EXPECT_THAT(refusal(kernel_with("f80();", "void f0(void) { barrier(0); }\n" + functions)),
              HasSubstr("with barriers or images are inlined"));
}

} // namespace
} // namespace runnel::compiler
