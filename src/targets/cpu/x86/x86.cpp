#include "targets/cpu/conversions.h"
#include "targets/cpu/instruction_set.h"
#include "targets/cpu/isa/avx2.h"
#include "targets/cpu/isa/avx512.h"
#include "targets/cpu/isa/sse.h"
#include "targets/cpu/x86/extremes.h"
#include "targets/cpu/x86/half_functions.h"
#include "targets/cpu/x86/mask_faults.h"
#include "targets/cpu/x86/masked_counts.h"
#include "targets/cpu/x86/ternary_logic.h"
#include "targets/cpu/x86/wide_masks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// Empty if LLVM knows no such CPU.
StringMap<bool> features_of(StringRef cpu) {
  if (X86::parseArchX86(cpu, true) == X86::CK_None) return {};
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(cpu, listed);
  StringMap<bool> features{{"64bit", true}, {"sse2", true}}; // LLVM lists neither for plain x86-64.
  for (const StringRef name : listed) X86::updateImpliedFeatures(name, features[name] = true, features);
  return features;
}

/// Narrows the host's features to those of the named CPU. Returns false if the host cannot run its vector code.
bool narrow_to(StringRef cpu, StringMap<bool> &features) {
  const StringMap<bool> wanted = features_of(cpu);
  const auto is_missing = [&](StringRef name) { return wanted.lookup(name) && !features.lookup(name); };
  if (wanted.empty() || any_of(ArrayRef<StringRef>{"sse4.2", "avx", "avx2", "avx512f"}, is_missing)) return false;
  for (auto &feature : features) feature.second &= wanted.lookup(feature.first());
  return true;
}

/// AMD's gathers are microcoded, and so were Intel's before Skylake, which brought CLFLUSHOPT.
bool gathers_well(StringRef cpu, const StringMap<bool> &features) {
  return features.lookup("clflushopt") && !cpu.starts_with("znver") && !cpu.starts_with("bdver");
}

/// A host that gathers well still does when it is held to an older instruction set.
HostTarget with_features(StringRef cpu, StringMap<bool> features, bool host_gathers_well = false) {
  HostTarget target{.architecture = Architecture::X86};
  target.cpu = target.tuned_for = cpu == "generic" ? "x86-64" : cpu;
  const bool avx512 = features.lookup("avx512vl") && features.lookup("avx512bw") && features.lookup("avx512dq");
  target.has_fma = features.lookup("fma");
  target.has_half_arithmetic = features.lookup("avx512fp16");
  target.simd = avx512 ? isa::avx512() : features.lookup("avx") ? isa::avx2() : isa::sse();
  target.simd.fast_gather &= avx512 || (features.lookup("avx2") && (host_gathers_well || gathers_well(cpu, features)));
  if (target.simd.fast_gather) features["fast-gather"] = true;
  target.simd.permutes_words &= features.lookup("avx2");

  std::vector<std::string> flags;
  for (const auto &feature : features) flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  sort(flags);
  target.features = join(flags, ",");
  return target;
}

class X86Set final : public InstructionSet {
  const char *triple() const override { return "x86_64-unknown-linux-gnu"; }

  void register_with_llvm() const override {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  }

  HostTarget describe(const Processor &processor) const override {
    static const StringMap<bool> own_features = sys::getHostCPUFeatures();
    static const StringRef own_name = sys::getHostCPUName();
    StringMap<bool> features = own_features;
    for (const std::string &name : processor.absent_features)
      if (features.lookup(name)) X86::updateImpliedFeatures(name, features[name] = false, features);
    const bool is_narrowed = !processor.named.empty() && narrow_to(processor.named, features);
    HostTarget target = with_features(is_narrowed ? StringRef(processor.named) : own_name, features,
                                      gathers_well(own_name, own_features));
    target.is_narrowed = is_narrowed;
    target.simd.slowed_gather = target.simd.fast_gather && processor.slowed_gather;
    return target;
  }

  std::optional<HostTarget> named(std::string_view cpu) const override {
    const StringMap<bool> features = features_of(cpu);
    return features.empty() ? std::nullopt : std::optional(with_features(cpu, features));
  }

  std::vector<std::string> names() const override {
    SmallVector<StringRef> names;
    X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
    return {names.begin(), names.end()};
  }

  Intrinsic::ID top_of_frame() const override { return Intrinsic::addressofreturnaddress; }

  /// Every width uses the same instruction family, and so gives the same bits.
  Value *estimate_rsqrt(IRBuilder<> &builder, Value *x) const override {
    const unsigned lanes = cast<FixedVectorType>(x->getType())->getNumElements();
    if (!HostTarget::get().simd.mask_registers)
      return builder.CreateIntrinsic(x->getType(),
                                     lanes == 8 ? Intrinsic::x86_avx_rsqrt_ps_256 : Intrinsic::x86_sse_rsqrt_ps, x);
    const Intrinsic::ID id = lanes == 16  ? Intrinsic::x86_avx512_rsqrt14_ps_512
                             : lanes == 8 ? Intrinsic::x86_avx512_rsqrt14_ps_256
                                          : Intrinsic::x86_avx512_rsqrt14_ps_128;
    return builder.CreateIntrinsic(x->getType(), id, {x, x, builder.getInt(APInt::getAllOnes(std::max(lanes, 8U)))});
  }

  Value *permute_words(IRBuilder<> &builder, Value *low, Value *high, Value *indices) const override {
    if (HostTarget::get().simd.mask_registers)
      return builder.CreateIntrinsic(low->getType(), Intrinsic::x86_avx512_vpermi2var_d_512, {low, indices, high});
    const auto pick = [&](Value *table) {
      return builder.CreateIntrinsic(table->getType(), Intrinsic::x86_avx2_permd, {table, indices});
    };
    Value *from_low = pick(low);
    return low == high
               ? from_low
               : builder.CreateSelect(builder.CreateIsNeg(builder.CreateShl(indices, 28)), pick(high), from_low);
  }

  void polish(Function &function, const simd::Options &options, bool has_lanes) const override {
    if (!HostTarget::get().has_half_arithmetic) compute_half_functions_in_floats(function);
    if (options.thorough) screen_extremes_for_nans(function);
    simplify_extremes(function, options.target.mask_registers);
    if (options.target.mask_registers && options.forced_width != 1) form_ternary_logic(function);
    if (options.target.mask_registers) mask_counts(function);
    if (has_lanes && !options.target.mask_registers) widen_masks(function);
  }

  void finish(Function &function) const override {
    if (HostTarget::get().simd.mask_registers) avoid_mask_faults(function);
    if (!HostTarget::get().has_half_arithmetic) round_doubles_to_halves(function);
  }
};

} // namespace

const InstructionSet &x86() {
  static const X86Set set;
  return set;
}

} // namespace runnel::cpu
