#include "modules.h"

#include <spirv-tools/libspirv.h>

#include <memory>

namespace runnel::test {
namespace {

constexpr unsigned char source[] = {
#embed "kernels.cl"
};
constexpr unsigned char plain[] = {
#embed "O0.spv"
};
constexpr unsigned char optimised[] = {
#embed "O2.spv"
};
constexpr unsigned char with_lines[] = {
#embed "g.spv"
};

std::string text_of(const auto &bytes) { return {std::begin(bytes), std::end(bytes)}; }

} // namespace

std::string sample_source() { return text_of(source); }
std::vector<std::string> sample_modules() { return {text_of(plain), text_of(optimised), text_of(with_lines)}; }

std::string Assembly::assemble() const {
  const std::string text = "OpCapability Addresses\nOpCapability Kernel\n" + capabilities + R"(
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    )" + decorations + R"(
    %void = OpTypeVoid
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %pointer = OpTypePointer CrossWorkgroup %uint
    %signature = OpTypeFunction %void %pointer
    %one = OpConstant %uint 1
    )" + declarations + R"(
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %entry = OpLabel
    )" + body + "\nOpReturn\nOpFunctionEnd\n";
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_UNIVERSAL_1_2),
                                                                      spvContextDestroy);
  spv_binary binary = nullptr;
  spv_diagnostic fault = nullptr;
  if (spvTextToBinary(context.get(), text.data(), text.size(), &binary, &fault) != SPV_SUCCESS)
    throw std::runtime_error(fault->error);
  const std::unique_ptr<spv_binary_t, void (*)(spv_binary)> owner(binary, spvBinaryDestroy);
  return {reinterpret_cast<const char *>(binary->code), 4 * binary->wordCount};
}

Program program_of(const Session &on, const std::string &module) {
  return Program(create(clCreateProgramWithIL, on.context, module.data(), module.size()));
}

Kernel kernel_of(const Session &on, cl_program program, const char *name) {
  if (info<cl_build_status>(clGetProgramBuildInfo, program, on.device, CL_PROGRAM_BUILD_STATUS) != CL_BUILD_SUCCESS &&
      clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(on.build_log(program));
  return Kernel(create(clCreateKernel, program, name));
}

} // namespace runnel::test
