#include "targets/cpu/aarch64/memory_order.h"
#include "targets/cpu/aarch64/word_masks.h"
#include "targets/cpu/instruction_set.h"
#include "targets/cpu/isa/neon.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// Any processor of the architecture.
constexpr std::string_view baseline = "aarch64";

using Features = std::vector<std::string>;

/// Those of aarch64_extensions that the CPU has, if LLVM knows it.
std::optional<Features> features_of(std::string_view cpu) {
  if (cpu == baseline) return Features();
  const std::optional<AArch64::CpuInfo> known = AArch64::parseCpu(cpu);
  if (!known || cpu == "generic") return std::nullopt;
  std::vector<StringRef> listed;
  AArch64::getExtensionFeatures(known->getImpliedExtensions(), listed);
  Features features;
  for (const auto &extension : aarch64_extensions)
    if (is_contained(listed, std::string("+") + extension.name)) features.emplace_back(extension.name);
  return features;
}

/// A CPU's name only tunes the code. Its full set would bring SVE, and whatever a hypervisor has turned off.
HostTarget with_features(std::string_view cpu, const Features &features) {
  HostTarget target{.architecture = Architecture::AArch64,
                    .cpu = "generic",
                    .tuned_for = std::string(cpu == baseline ? "generic" : cpu),
                    .features = "+neon",
                    .simd = isa::neon(),
                    .has_fma = true,
                    .has_half_arithmetic = is_contained(features, "fullfp16"),
                    .saturates_conversions = true};
  for (const std::string &feature : features) target.features += ",+" + feature;
  return target;
}

class AArch64Set final : public InstructionSet {
  const char *triple() const override { return "aarch64-unknown-linux-gnu"; }

  void register_with_llvm() const override {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    // Accesses that go lane by lane make long blocks, and the schedulers compare each pair of them up to this number.
    if (cl::Option *accesses = cl::getRegisteredOptions().lookup("dag-maps-huge-region"))
      accesses->addOccurrence(0, "", "200");
  }

  HostTarget describe(const Processor &processor) const override {
    Features features;
    for (const auto &extension : aarch64_extensions)
      if (!is_contained(processor.absent_features, extension.name)) features.emplace_back(extension.name);
    if (const std::optional<Features> wanted = features_of(processor.named)) {
      erase_if(features, [&](const std::string &name) { return !is_contained(*wanted, name); });
      HostTarget target = with_features(processor.named, features);
      target.is_narrowed = true;
      return target;
    }
    static const std::string_view own_name = sys::getHostCPUName();
    return with_features(features_of(own_name) ? own_name : baseline, features);
  }

  std::optional<HostTarget> named(std::string_view cpu) const override {
    const std::optional<Features> features = features_of(cpu);
    return features ? std::optional(with_features(cpu, *features)) : std::nullopt;
  }

  std::vector<std::string> names() const override {
    SmallVector<StringRef> known;
    AArch64::fillValidCPUArchList(known);
    std::vector<std::string> names{std::string(baseline)};
    for (const StringRef name : known)
      if (features_of(name)) names.emplace_back(name);
    return names;
  }

  /// Variables may lie above the return address, among the saved registers.
  Intrinsic::ID top_of_frame() const override { return Intrinsic::sponentry; }

  /// The instruction gives 8 bits, and a step of Newton's doubles them. That step makes a NaN of the estimates for zero
  /// and infinity, which the minimum puts right.
  Value *estimate_rsqrt(IRBuilder<> &builder, Value *x) const override {
    Value *rough = builder.CreateUnaryIntrinsic(Intrinsic::aarch64_neon_frsqrte, x);
    Value *factor = builder.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_frsqrts, builder.CreateFMul(x, rough), rough);
    return builder.CreateMinNum(builder.CreateFMul(rough, factor), builder.CreateFAdd(rough, rough));
  }

  Value *permute_words(IRBuilder<> &builder, Value *low, Value *high, Value *indices) const override {
    Type *words = indices->getType(), *bytes = FixedVectorType::get(builder.getInt8Ty(), 16);
    Value *firsts = builder.CreateMul(builder.CreateAnd(indices, 7), ConstantInt::get(words, 0x04040404));
    Value *sources = builder.CreateAdd(firsts, ConstantInt::get(words, 0x03020100));
    const auto as_bytes = [&](Value *value) { return builder.CreateBitCast(value, bytes); };
    return builder.CreateBitCast(builder.CreateIntrinsic(bytes, Intrinsic::aarch64_neon_tbl2,
                                                         {as_bytes(low), as_bytes(high), as_bytes(sources)}),
                                 words);
  }

  void polish(Function &function, const simd::Options &, bool has_lanes) const override {
    if (has_lanes) keep_masks_in_words(function);
  }

  void finish(Function &function) const override { strengthen_memory_order(function); }
};

} // namespace

const InstructionSet &aarch64() {
  static const AArch64Set set;
  return set;
}

} // namespace runnel::cpu
