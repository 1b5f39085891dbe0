#include "protocol/spirv_module.h"

#include "protocol/limits.h"
#include "support/error.h"

#include <cstring>

namespace runnel::spirv {

uint32_t Instruction::operator[](size_t index) const {
  require(index < size(), CL_INVALID_VALUE, "an instruction with opcode {} lacks an operand", unsigned{op});
  return operands[index];
}

std::string Instruction::text(size_t &index) const {
  const std::span<const uint32_t> rest = from(index);
  const std::string_view bytes(reinterpret_cast<const char *>(rest.data()), rest.size_bytes());
  const size_t length = bytes.find('\0');
  require(length != std::string_view::npos, CL_INVALID_VALUE, "a string of opcode {} has no end", unsigned{op});
  index += length / 4 + 1;
  return std::string(bytes.substr(0, length));
}

Module::Module(std::string_view bytes) {
  using namespace compiler::limits;
  require(bytes.size() <= spirv_bytes, CL_INVALID_VALUE, "the module has {} bytes, and the limit is {} MiB",
          bytes.size(), spirv_bytes / mebibyte);
  words_.resize(std::max(bytes.size() / 4, header_words));
  std::memcpy(words_.data(), bytes.data(), bytes.size() / 4 * 4);
  if (words_[0] == __builtin_bswap32(spv::MagicNumber))
    for (uint32_t &word : words_) word = __builtin_bswap32(word);
  require(words_[0] == spv::MagicNumber, CL_INVALID_VALUE, "this is not a SPIR-V binary: its magic number is wrong");
  require(bytes.size() % 4 == 0 && bytes.size() > 4 * header_words, CL_INVALID_VALUE,
          "the module is cut short, at {} bytes", bytes.size());
  const unsigned major = words_[1] >> 16, minor = words_[1] >> 8 & 255;
  require(major == 1 && minor <= newest_minor_version, CL_INVALID_VALUE,
          "the module is SPIR-V {}.{}, and Runnel reads 1.0 to 1.{}", major, minor, newest_minor_version);

  for (size_t at = header_words; at < words_.size();) {
    const size_t count = words_[at] >> spv::WordCountShift;
    const auto op = static_cast<spv::Op>(words_[at] & spv::OpCodeMask);
    bool has_id = false, has_type = false;
    spv::HasResultAndType(op, &has_id, &has_type);
    const size_t fixed = 1 + has_type + has_id;
    require(count >= fixed && count <= words_.size() - at, CL_INVALID_VALUE,
            "the module is cut short or damaged: the instruction at word {}, of opcode {}, claims {} words", at,
            unsigned{op}, count);
    const auto words = std::span(words_).subspan(at, count);
    instructions_.push_back({op, has_type ? words[1] : 0, has_id ? words[fixed - 1] : 0, words.subspan(fixed), words});
    at += count;
  }
}

std::map<uint32_t, size_t> Module::specialisation_sizes() const {
  std::map<Id, uint32_t> numbers;
  std::map<Id, size_t> type_sizes;
  std::map<uint32_t, size_t> sizes;
  for (const Instruction &each : instructions_) {
    if (each.op == spv::OpDecorate && each[1] == spv::DecorationSpecId) numbers[each[0]] = each[2];
    if (each.op == spv::OpTypeInt || each.op == spv::OpTypeFloat) type_sizes[each.id] = each[0] / 8;
    if (each.op == spv::OpTypeBool) type_sizes[each.id] = 1;
    if (const auto number = numbers.find(each.id); number != numbers.end())
      sizes[number->second] = type_sizes[each.type];
  }
  return sizes;
}

std::span<const spv::Capability> capabilities() {
  using namespace spv;
  static constexpr Capability all[] = {
      CapabilityAddresses, CapabilityLinkage, CapabilityKernel, CapabilityVector16, CapabilityFloat16Buffer,
      CapabilityFloat16, CapabilityFloat64, CapabilityInt64, CapabilityInt64Atomics, CapabilityInt16, CapabilityInt8,
      CapabilityImageBasic, CapabilityImageReadWrite, CapabilityLiteralSampler, CapabilitySampled1D, CapabilityImage1D,
      CapabilitySampledBuffer, CapabilityImageBuffer, CapabilityGenericPointer, CapabilityGroups,
      CapabilitySubgroupDispatch, CapabilityGroupNonUniform, CapabilityGroupNonUniformVote,
      CapabilityGroupNonUniformArithmetic, CapabilityGroupNonUniformBallot, CapabilityGroupNonUniformShuffle,
      CapabilityGroupNonUniformShuffleRelative, CapabilityGroupNonUniformClustered, CapabilityUniformDecoration,
      CapabilityGroupNonUniformRotateKHR, CapabilityGroupUniformArithmeticKHR, CapabilityBitInstructions,
      CapabilityDotProduct, CapabilityDotProductInput4x8Bit, CapabilityDotProductInput4x8BitPacked,
      CapabilityExpectAssumeKHR, CapabilityAtomicFloat32AddEXT, CapabilityAtomicFloat64AddEXT,
      CapabilityAtomicFloat32MinMaxEXT, CapabilityAtomicFloat64MinMaxEXT, CapabilitySubgroupShuffleINTEL,
      CapabilitySubgroupBufferBlockIOINTEL, CapabilitySubgroupImageBlockIOINTEL, CapabilityUSMStorageClassesINTEL,
      // These only allow hints.
      CapabilityFPFastMathModeINTEL, CapabilityMemoryAccessAliasingINTEL, CapabilityUnstructuredLoopControlsINTEL,
      CapabilityOptNoneINTEL, CapabilityRuntimeAlignedAttributeINTEL, CapabilityDebugInfoModuleINTEL};
  return all;
}

std::span<const char *const> extensions() {
  static constexpr const char *all[] = {"SPV_EXT_shader_atomic_float_add",
                                        "SPV_EXT_shader_atomic_float_min_max",
                                        "SPV_INTEL_debug_module",
                                        "SPV_INTEL_fp_fast_math_mode",
                                        "SPV_INTEL_memory_access_aliasing",
                                        "SPV_INTEL_optnone",
                                        "SPV_INTEL_runtime_aligned",
                                        "SPV_INTEL_subgroups",
                                        "SPV_INTEL_unstructured_loop_controls",
                                        "SPV_INTEL_usm_storage_classes",
                                        "SPV_KHR_bit_instructions",
                                        "SPV_KHR_expect_assume",
                                        "SPV_KHR_integer_dot_product",
                                        "SPV_KHR_linkonce_odr",
                                        "SPV_KHR_no_integer_wrap_decoration",
                                        "SPV_KHR_non_semantic_info",
                                        "SPV_KHR_subgroup_rotate",
                                        "SPV_KHR_uniform_group_instructions"};
  return all;
}

std::span<const char *const> instruction_sets() {
  static constexpr const char *all[] = {"OpenCL.std", "OpenCL.DebugInfo.100", "NonSemantic.Shader.DebugInfo.100"};
  return all;
}

} // namespace runnel::spirv
