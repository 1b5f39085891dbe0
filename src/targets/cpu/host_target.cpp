#include "targets/cpu/host_target.h"

#include "support/error.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/isa/avx2.h"
#include "targets/cpu/isa/avx512.h"
#include "targets/cpu/isa/sse.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr const char *triple = "x86_64-unknown-linux-gnu";

constinit thread_local const HostTarget *scoped_target = nullptr;

/// Empty if LLVM knows no such CPU.
StringMap<bool> features_of(StringRef cpu) {
  if (X86::parseArchX86(cpu, true) == X86::CK_None) return {};
  SmallVector<StringRef> listed;
  X86::getFeaturesForCPU(cpu, listed);
  StringMap<bool> features{{"64bit", true}};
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

HostTarget describe(StringRef cpu, const StringMap<bool> &features, const Processor &processor) {
  HostTarget target;
  target.cpu = cpu == "generic" ? "x86-64" : cpu;
  const bool avx512 = features.lookup("avx512vl") && features.lookup("avx512bw") && features.lookup("avx512dq");
  target.has_avx = features.lookup("avx");
  target.has_fma = features.lookup("fma");
  target.has_half_arithmetic = features.lookup("avx512fp16");
  target.simd = avx512 ? isa::avx512() : target.has_avx ? isa::avx2() : isa::sse();
  // AMD's gathers are microcoded, and so were Intel's before Skylake, which brought CLFLUSHOPT.
  const bool is_amd = StringRef(target.cpu).starts_with("znver") || StringRef(target.cpu).starts_with("bdver");
  target.simd.fast_gather &= avx512 || (features.lookup("avx2") && features.lookup("clflushopt") && !is_amd);
  target.simd.permutes_words &= features.lookup("avx2");
  target.forced_width = processor.forced_width;
  target.is_watched = processor.is_watched;

  std::vector<std::string> flags;
  for (const auto &feature : features) flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  sort(flags);
  target.features = join(flags, ",");
  return target;
}

/// Below this size, CodeGenPrepare starts over after each change, which takes cubic time in a kernel of many loops.
/// No other setting reaches it.
void shorten_code_preparation() {
  if (cl::Option *blocks = cl::getRegisteredOptions().lookup("cgpp-huge-func")) blocks->addOccurrence(0, "", "200");
}

} // namespace

TargetScope::TargetScope(const HostTarget &target) : outer_(std::exchange(scoped_target, &target)) {}
TargetScope::~TargetScope() { scoped_target = outer_; }

HostTarget HostTarget::of(const Processor &processor) {
  static const StringMap<bool> own_features = sys::getHostCPUFeatures();
  static const StringRef own_name = sys::getHostCPUName();
  StringMap<bool> features = own_features;
  for (const std::string &name : processor.absent_features)
    if (features.lookup(name)) X86::updateImpliedFeatures(name, features[name] = false, features);
  const bool is_narrowed = !processor.named.empty() && narrow_to(processor.named, features);
  HostTarget target = describe(is_narrowed ? StringRef(processor.named) : own_name, features, processor);
  target.is_narrowed = is_narrowed;
  target.simd.slowed_gather = target.simd.fast_gather && processor.slowed_gather;
  return target;
}

std::optional<HostTarget> HostTarget::named(std::string_view cpu) {
  const StringMap<bool> features = features_of(cpu);
  return features.empty() ? std::nullopt : std::optional(describe(cpu, features, this_processor()));
}

const HostTarget &HostTarget::get() {
  if (scoped_target) return *scoped_target;
  static const HostTarget target = of(this_processor());
  return target;
}

std::unique_ptr<TargetMachine> HostTarget::create_machine(bool optimise) const {
  static const llvm::Target *const x86 = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    shorten_code_preparation();
    std::string error;
    const llvm::Target *found = TargetRegistry::lookupTarget(Triple(triple), error);
    if (!found) internal_error(error);
    return found;
  }();
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(
      x86->createTargetMachine(Triple(triple), cpu, features, options, Reloc::PIC_, CodeModel::Small,
                               optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

unsigned vector_bytes() { return HostTarget::get().simd.vector_bytes; }

unsigned sub_group_size() {
  const HostTarget &target = HostTarget::get();
  return target.required_sub_group_size ? target.required_sub_group_size
                                        : sub_group_size_for(vector_bytes(), target.forced_width);
}

} // namespace runnel::cpu
