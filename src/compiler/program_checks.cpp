#include "compiler/program_checks.h"

#include "compiler/source_sites.h"
#include "ir/spir.h"
#include "ir/symbol_graph.h"
#include "protocol/sub_groups.h"

#include <fmt/format.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace runnel::compiler {
namespace {

constexpr size_t most_errors = 20;

std::string_view name_of(const llvm::Value &symbol) { return spir::source_spelling(symbol.getName()); }

class Checker {
public:
  explicit Checker(bool allow_assembly) : allow_assembly_(allow_assembly) {}

  std::string check(llvm::Module &module) {
    if (!module.getModuleInlineAsm().empty()) log_ += "error: inline assembly is not supported\n";
    for (const llvm::GlobalVariable &variable : module.globals())
      if (variable.isDeclaration()) report(variable, fmt::format("undefined variable '{}'", name_of(variable)));
    for (const llvm::Function &function : module) {
      if (!function.isDeclaration() && function.isVarArg()) report(function, "variadic functions are not supported");
      for (const llvm::Instruction &instruction : llvm::instructions(function)) check(instruction);
    }
    for (const ir::CallGroup &group : ir::call_groups(module))
      if (group.recursive) report_recursion(group);
    return std::move(log_);
  }

private:
  void check(const llvm::Instruction &instruction) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return check_call(*call);
    if (llvm::isa<llvm::IndirectBrInst>(instruction)) report(instruction, "computed goto is not supported");
    const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable && !variable->isStaticAlloca()) report(instruction, "private memory must have a fixed size");
  }

  void check_call(const llvm::CallBase &call) {
    if (call.isInlineAsm() && allow_assembly_ && llvm::isa<llvm::CallInst>(call)) return;
    if (call.isInlineAsm()) return report(call, "inline assembly is not supported");
    const auto *callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
    if (!callee) return report(call, "calls through function pointers or blocks are not supported");
    if (callee->getFunctionType() != call.getFunctionType())
      return report(call, fmt::format("'{}' is declared with other types than it is defined with", name_of(*callee)));
    if (!callee->isDeclaration() || !declarations_seen_.insert(callee).second) return;
    if (callee->isIntrinsic() ? !callee->isTargetIntrinsic() : spir::is_provided(callee->getName())) return;
    const bool overloaded = callee->getName().starts_with("_Z");
    report(call, fmt::format("undefined function '{}'",
                             overloaded ? llvm::demangle(callee->getName()) : std::string(name_of(*callee))));
  }

  /// Follows calls within the group until one comes back to a function already passed.
  void report_recursion(const ir::CallGroup &group) {
    const llvm::SmallPtrSet<const llvm::Value *, 8> members(group.functions.begin(), group.functions.end());
    const auto stays_in_group = [&](const llvm::Instruction &instruction) {
      const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      return call && members.contains(call->getCalledFunction());
    };
    llvm::SetVector<const llvm::Function *> path;
    const llvm::Function *function = group.functions.back();
    const llvm::CallBase *call = nullptr;
    for (; path.insert(function); function = call->getCalledFunction())
      call = llvm::cast<llvm::CallBase>(&*llvm::find_if(llvm::instructions(function), stays_in_group));

    std::string cycle;
    for (const llvm::Function *step : llvm::make_range(llvm::find(path, function), path.end()))
      cycle += fmt::format("{} -> ", name_of(*step));
    report(*call,
           fmt::format("recursion is not allowed in OpenCL C: '{0}' calls itself ({1}{0})", name_of(*function), cycle));
  }

  void report(const llvm::Value &subject, std::string_view message) {
    if (reported_.size() == most_errors) return;
    const std::string entry = error_at(subject, message);
    if (reported_.insert(entry).second) log_ += entry;
  }

  bool allow_assembly_;
  llvm::SmallPtrSet<const llvm::Function *, 32> declarations_seen_;
  llvm::StringSet<> reported_;
  std::string log_;
};

} // namespace

std::string find_program_errors(llvm::Module &module, bool allow_assembly) {
  return Checker(allow_assembly).check(module);
}

std::string find_unmet_requirements(const llvm::Module &module, const Unit &unit,
                                    const std::vector<uint32_t> &sub_group_sizes) {
  std::string log;
  for (const KernelInfo &info : unit.kernels)
    // A kernel that never looks at its sub-group cannot tell.
    if (const unsigned size = sub_group_size_of(info, 0); size && !llvm::is_contained(sub_group_sizes, size))
      log += error_at(
          *module.getFunction(info.name),
          fmt::format("'{}' has intel_reqd_sub_group_size({}), but this device's sub-groups have {} work-items",
                      info.name, size, fmt::join(sub_group_sizes, " or ")));
  return log;
}

} // namespace runnel::compiler
