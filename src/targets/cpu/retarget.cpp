#include "targets/cpu/retarget.h"

#include "ir/defined_behaviour.h"
#include "ir/semantics.h"
#include "simd/item_function.h"
#include "targets/cpu/codegen.h"
#include "targets/cpu/host_target.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// A host's pointer may lie anywhere, and kernels cast pointers to wider types. Neither architecture needs to know.
void forget_alignment(Function &function) {
  for (Argument &parameter : function.args())
    if (!parameter.hasByValAttr()) parameter.removeAttr(Attribute::Alignment);
  for (Instruction &instruction : instructions(function)) {
    if (auto *call = dyn_cast<CallInst>(&instruction)) {
      for (unsigned index = 0; index < call->arg_size(); ++index)
        if (!call->isByValArgument(index)) call->removeParamAttr(index, Attribute::Alignment);
    } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
      setLoadStoreAlignment(&instruction, Align(1));
    }
  }
}

} // namespace

void set_target_attributes(Function &function) {
  const HostTarget &target = HostTarget::get();
  function.addFnAttr("target-cpu", target.cpu);
  if (target.tuned_for != target.cpu) function.addFnAttr("tune-cpu", target.tuned_for);
  function.addFnAttr("target-features", target.features);
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  function.setDoesNotThrow();
}

void prepare_stack_frame(Function &function) {
  // LLVM would leave spills unaligned, and each would then straddle two cache lines.
  function.addFnAttr(Attribute::getWithStackAlignment(function.getContext(), Align(vector_bytes())));
  function.setUWTableKind(UWTableKind::Sync);
  function.addFnAttr("warn-stack-size", "0");
}

void retarget(Module &module, const TargetMachine &machine) {
  ir::define_behaviour(module);
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module) {
    if (function.isIntrinsic()) continue;
    ir::make_plain(function);
    forget_alignment(function);
    if (function.getName() == "__runnel_rsqrt_estimate") {
      function.addFnAttr(simd::elementwise_attribute);
      function.addFnAttr(Attribute::Speculatable);
      function.setNotConvergent();
    }
    if (!function.isDeclaration()) set_target_attributes(function);
  }
}

void fix_semantics(Function &function, const compiler::CodeOptions &options) {
  const HostTarget &target = HostTarget::get();
  ir::fix_semantics(function, options, {target.has_fma, sub_group_size(), target.has_half_arithmetic});
}

} // namespace runnel::cpu
