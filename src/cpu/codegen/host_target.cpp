#include "cpu/codegen/host_target.h"

#include "cpu/codegen/codegen.h"
#include "support/error.h"
#include "support/log.h"
#include "support/settings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr const char *triple = "x86_64-unknown-linux-gnu";

/// Narrows the host's features to those of the named CPU. Returns false if the host cannot run its vector code.
bool narrow_to(StringRef cpu, StringMap<bool> &features) {
  if (X86::parseArchX86(cpu, true) == X86::CK_None) return false;
  SmallVector<StringRef> wanted;
  X86::getFeaturesForCPU(cpu, wanted);
  const auto is_missing = [&](StringRef name) { return is_contained(wanted, name) && !features.lookup(name); };
  if (any_of(ArrayRef<StringRef>{"sse4.2", "avx", "avx2", "avx512f"}, is_missing)) return false;
  StringMap<bool> implied;
  for (const StringRef name : wanted) X86::updateImpliedFeatures(name, implied[name] = true, implied);
  for (auto &feature : features) feature.second &= implied.lookup(feature.first()) || feature.first() == "64bit";
  return true;
}

unsigned forced_width() {
  const unsigned long width = settings::vector_width.number().value_or(0);
  if (width == 0 || (width <= 64 && isPowerOf2_64(width))) return width;
  warn("ignoring {}={}, which is not a power of two from 1 to 64", settings::vector_width.name, width);
  return 0;
}

HostTarget detect() {
  HostTarget target;
  target.cpu = sys::getHostCPUName();
  StringMap<bool> features = sys::getHostCPUFeatures();
  if (const std::string_view named = settings::cpu.text(); !named.empty()) {
    if (narrow_to(named, features))
      target.cpu = named;
    else
      warn("ignoring {}={}, which is not a CPU that this one covers", settings::cpu.name, named);
  }
  if (target.cpu == "generic") target.cpu = "x86-64";

  const bool avx512 = features.lookup("avx512vl") && features.lookup("avx512bw") && features.lookup("avx512dq");
  target.has_avx = features.lookup("avx");
  target.has_fma = features.lookup("fma");
  target.simd.vector_bytes = avx512 ? 64 : target.has_avx ? 32 : 16;
  target.simd.vector_registers = avx512 ? 32 : 16;
  target.simd.mask_registers = avx512;
  // AMD's gathers are microcoded, and so were Intel's before Skylake, which brought CLFLUSHOPT.
  const bool is_amd = StringRef(target.cpu).starts_with("znver") || StringRef(target.cpu).starts_with("bdver");
  target.simd.fast_gather = avx512 || (features.lookup("avx2") && features.lookup("clflushopt") && !is_amd);
  target.forced_width = forced_width();

  std::vector<std::string> flags;
  for (const auto &feature : features) flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  sort(flags);
  target.features = join(flags, ",");
  return target;
}

} // namespace

const HostTarget &HostTarget::get() {
  static const HostTarget &target = *new HostTarget(detect()); // Static destructors may still launch kernels.
  return target;
}

std::unique_ptr<TargetMachine> HostTarget::create_machine(bool optimise) const {
  static const llvm::Target *const x86 = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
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

std::string_view target_identity() {
  const HostTarget &target = HostTarget::get();
  static const std::string &identity =
      *new std::string(fmt::format("{} {} width {}", target.cpu, target.features, target.forced_width));
  return identity;
}

unsigned vector_bytes() { return HostTarget::get().simd.vector_bytes; }

unsigned sub_group_size() {
  const unsigned native = vector_bytes() / 4, forced = HostTarget::get().forced_width;
  return forced ? std::min(forced, native) : native;
}

} // namespace runnel::cpu
