#include "modules.h"

#include <gmock/gmock.h>

namespace runnel::test {
namespace {

using testing::HasSubstr;

cl_uint result_of(const Session &on, cl_program program) {
  const Memory out = on.zeros<cl_uint>(1);
  on.run(kernel_of(on, program), {{1}}, out);
  return on.read<cl_uint>(out)[0];
}

TEST(Spirv, ClangsModulesGiveWhatTheirSourceGives) {
  const Session on;
  const Program source = on.build(sample_source(), "-cl-std=CL3.0");
  const auto results = [&](cl_program program, const char *name) {
    const Memory out = on.zeros<cl_uint>(256);
    on.run(kernel_of(on, program, name), {{256}, {64}}, out);
    return on.read<cl_uint>(out);
  };
  for (const std::string &module : sample_modules()) {
    const Program program = program_of(on, module);
    EXPECT_THAT(info_list<char>(clGetProgramInfo, program, CL_PROGRAM_IL), testing::ElementsAreArray(module));
    for (const char *name : {"control", "records", "arithmetic", "groups"})
      EXPECT_EQ(results(program, name), results(source, name)) << name;
  }
}

TEST(Spirv, SpecialisationConstantsReachTheCodeAndTheCache) {
  const Session on;
  const std::string module =
      Assembly{.decorations = "OpDecorate %chosen SpecId 7",
               .declarations = "%chosen = OpSpecConstant %uint 40\n%more = OpSpecConstantOp %uint IAdd %chosen %one",
               .body = "OpStore %out %more"}
          .assemble();
  EXPECT_EQ(result_of(on, program_of(on, module)), 41U);
  for (const cl_uint value : {5, 6}) {
    const Program program = program_of(on, module);
    EXPECT_EQ(clSetProgramSpecializationConstant(program, 8, sizeof value, &value), CL_INVALID_SPEC_ID);
    EXPECT_EQ(clSetProgramSpecializationConstant(program, 7, 2, &value), CL_INVALID_VALUE);
    CHECK_CL(clSetProgramSpecializationConstant(program, 7, sizeof value, &value));
    EXPECT_EQ(result_of(on, program), value + 1);
  }
}

TEST(Spirv, LinksWithSource) {
  const Session on;
  const Program module =
      program_of(on, Assembly{.capabilities = "OpCapability Linkage",
                              .decorations = R"(OpDecorate %triple LinkageAttributes "triple" Import)",
                              .declarations = R"(%unary = OpTypeFunction %uint %uint
                                                                    %triple = OpFunction %uint None %unary
                                                                    %x = OpFunctionParameter %uint
                                                                    OpFunctionEnd)",
                              .body = "%three = OpFunctionCall %uint %triple %one\nOpStore %out %three"}
                         .assemble());
  EXPECT_EQ(clBuildProgram(module, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(on.build_log(module), HasSubstr("undefined function 'triple'"));
  const Program source = on.program("uint triple(uint x) { return 3 * x; }");
  const std::array<cl_program, 2> parts{module, source};
  for (cl_program part : parts) CHECK_CL(clCompileProgram(part, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  EXPECT_EQ(
      result_of(on, Program(create(clLinkProgram, on.context, 0, nullptr, "", 2, parts.data(), nullptr, nullptr))), 3U);
}

TEST(Spirv, TwoKernelsShareAFunctionWithABooleanAndARequiredCountOfSubGroups) {
  const Session on;
  const Program program = program_of(
      on, Assembly{.capabilities = "OpCapability SubgroupDispatch",
                   .decorations = "OpEntryPoint Kernel %k \"twin\"\nOpExecutionMode %k SubgroupsPerWorkgroup 2",
                   .declarations = "%bool = OpTypeBool\n%true = OpConstantTrue %bool\n%place = OpTypePointer Function "
                                   "%bool\n%two = OpConstant %uint 2",
                   .body = "%flag = OpVariable %place Function %true\n%is = OpLoad %bool %flag\n%value = OpSelect "
                           "%uint %is %two %one\nOpStore %out %value"}
              .assemble());
  for (const char *name : {"k", "twin"}) {
    const Kernel kernel = kernel_of(on, program, name);
    const Memory out = on.zeros<cl_uint>(1);
    on.run(kernel, {{64}}, out);
    EXPECT_EQ(on.read<cl_uint>(out)[0], 2U);
    EXPECT_EQ(info<size_t>(clGetKernelSubGroupInfo, kernel, on.device, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, nullptr),
              2U);
    const size_t one = 1;
    EXPECT_EQ(clEnqueueNDRangeKernel(on.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
              CL_INVALID_WORK_GROUP_SIZE);
  }
}

TEST(Spirv, GroupsMultiplyAndCombineBits) {
  const Session on;
  for (const auto &[operation, expected] : {std::pair{"IMul", 243U}, {"BitwiseXor", 3U}, {"BitwiseAnd", 3U}}) {
    const Program program = program_of(
        on, Assembly{.capabilities =
                         "OpCapability GroupUniformArithmeticKHR\nOpExtension \"SPV_KHR_uniform_group_instructions\"",
                     .declarations = "%group = OpConstant %uint 2\n%three = OpConstant %uint 3",
                     .body = std::string("%all = OpGroup") + operation +
                             "KHR %uint %group Reduce %three\nOpStore %out %all"}
                .assemble());
    const Memory out = on.zeros<cl_uint>(1);
    on.run(kernel_of(on, program), {{5}, {5}}, out);
    EXPECT_EQ(on.read<cl_uint>(out)[0], expected) << operation;
  }
}

TEST(Spirv, ReadsEitherByteOrder) {
  const Session on;
  std::string module = Assembly{.body = "OpStore %out %one"}.assemble();
  for (auto word = module.begin(); word != module.end(); word += 4) std::reverse(word, word + 4);
  EXPECT_EQ(result_of(on, program_of(on, module)), 1U);
}

TEST(Spirv, AnErrorNamesTheInstructionOrTheCapability) {
  const Session on;
  const std::pair<Assembly, const char *> faults[] = {{{.capabilities = "OpCapability Pipes"}, "Pipes"},
                                                      {{.capabilities = "OpCapability Shader"}, "Shader"},
                                                      {{.body = "%sum = OpFAdd %float %one %one"}, "FAdd"},
                                                      {{.body = "%sum = OpIAdd %uint %one %nowhere"}, "is not defined"},
                                                      {{.body = "OpStore %one %one"}, "OpStore"},
                                                      {{.body = "%self = OpFunctionCall %void %k %out"}, "recursion"}};
  for (const auto &[assembly, cause] : faults) {
    const Program program = program_of(on, assembly.assemble());
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE) << cause;
    EXPECT_THAT(on.build_log(program), HasSubstr(cause));
  }
}

TEST(Spirv, TheValidatorJudgesUnderWerror) {
  const Session on;
  const Program program =
      program_of(on, Assembly{.declarations = "%double = OpTypeFloat 64", .body = "OpStore %out %one"}.assemble());
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "-Werror", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(on.build_log(program), HasSubstr("Float64"));
  EXPECT_EQ(result_of(on, program), 1U);
}

TEST(Spirv, AModuleThatIsCutShortIsRefused) {
  const Session on;
  const std::string module = Assembly{.body = "OpStore %out %one"}.assemble();
  for (size_t size = 0; size < module.size(); ++size) {
    cl_int status = CL_SUCCESS;
    const Program program(clCreateProgramWithIL(on.context, module.data(), size, &status));
    if (program) status = clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    EXPECT_EQ(status, program ? CL_BUILD_PROGRAM_FAILURE : CL_INVALID_VALUE) << size;
  }
}

} // namespace
} // namespace runnel::test
