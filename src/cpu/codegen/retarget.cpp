#include "cpu/codegen/retarget.h"

#include "compiler/semantics.h"
#include "cpu/codegen/codegen.h"
#include "cpu/codegen/host_target.h"
#include "simd/item_function.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::cpu {

void set_target_attributes(Function &function) {
  const HostTarget &target = HostTarget::get();
  function.addFnAttr("target-cpu", target.cpu);
  function.addFnAttr("target-features", target.features);
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  function.setDoesNotThrow();
}

void retarget(Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module) {
    if (function.isIntrinsic()) continue;
    compiler::make_plain(function);
    if (function.getName() == "__runnel_rsqrt_estimate") {
      function.addFnAttr(simd::elementwise_attribute);
      function.addFnAttr(Attribute::Speculatable);
      function.setNotConvergent();
    }
    if (!function.isDeclaration()) set_target_attributes(function);
  }
}

void fix_semantics(Function &function, const compiler::CodeOptions &options) {
  compiler::fix_semantics(function, options, {HostTarget::get().has_fma, sub_group_size()});
}

} // namespace runnel::cpu
