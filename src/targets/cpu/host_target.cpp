#include "targets/cpu/host_target.h"

#include "support/error.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/instruction_set.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

using namespace llvm;

namespace runnel::cpu {
namespace {

constinit thread_local const HostTarget *scoped_target = nullptr;

HostTarget with_settings(HostTarget target, const Processor &processor) {
  target.forced_width = processor.forced_width;
  target.is_watched = processor.is_watched;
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
  return with_settings(instruction_set(processor.architecture).describe(processor), processor);
}

std::optional<HostTarget> HostTarget::named(std::string_view cpu) {
  for (const InstructionSet *set : {&x86(), &aarch64()})
    if (const std::optional<HostTarget> target = set->named(cpu)) return with_settings(*target, this_processor());
  return std::nullopt;
}

const HostTarget &HostTarget::get() {
  if (scoped_target) return *scoped_target;
  static const HostTarget target = of(this_processor());
  return target;
}

std::unique_ptr<TargetMachine> HostTarget::create_machine(bool optimise) const {
  [[maybe_unused]] static const bool is_prepared = (shorten_code_preparation(), true);
  const InstructionSet &set = instruction_set(architecture);
  static std::once_flag is_registered[2];
  std::call_once(is_registered[static_cast<size_t>(architecture)], [&] { set.register_with_llvm(); });
  const Triple triple(set.triple());
  std::string error;
  const llvm::Target *target = TargetRegistry::lookupTarget(triple, error);
  if (!target) internal_error(error);
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, cpu, features, options, Reloc::PIC_, CodeModel::Small,
                                  optimise ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

unsigned vector_bytes() { return HostTarget::get().simd.vector_bytes; }

unsigned sub_group_size() {
  const HostTarget &target = HostTarget::get();
  return target.required_sub_group_size ? target.required_sub_group_size
                                        : sub_group_size_for(vector_bytes(), target.forced_width);
}

} // namespace runnel::cpu
