#include "compiler/kernel_info.h"

#include "compiler/kernel_signature.h"
#include "compiler/source_sites.h"
#include "ir/spir.h"
#include "ir/symbol_graph.h"
#include "protocol/limits.h"
#include "protocol/sub_groups.h"
#include "support/error.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace runnel::compiler {
namespace {

using llvm::SaturatingAdd;

/// Of a function and all that it calls.
struct Facts {
  uint64_t private_bytes = 0; ///< Along the costliest chain of calls.
  uint64_t instructions = 0;  ///< Its own, and those of the callees that must be inlined.
  llvm::SmallSetVector<const llvm::GlobalVariable *, 4> local_variables;
  bool observes_groups = false;
  bool uses_barriers = false;
  bool uses_sub_groups = false;
  bool uses_intels_sub_groups = false;
  bool uses_printf = false;
  bool uses_images = false;

  void add_call(const Facts &callee) {
    private_bytes = std::max(private_bytes, callee.private_bytes);
    if (callee.uses_barriers || callee.uses_images) instructions = SaturatingAdd(instructions, callee.instructions);
    local_variables.insert_range(callee.local_variables);
    observes_groups |= callee.observes_groups;
    uses_barriers |= callee.uses_barriers;
    uses_sub_groups |= callee.uses_sub_groups;
    uses_intels_sub_groups |= callee.uses_intels_sub_groups;
    uses_printf |= callee.uses_printf;
    uses_images |= callee.uses_images;
  }
};

using FactTable = llvm::DenseMap<const llvm::Function *, Facts>;

Facts facts_of_builtin(std::string_view symbol) {
  const llvm::StringRef name = spir::source_spelling(symbol);
  Facts facts;
  facts.uses_printf = name == "printf";
  facts.uses_images = name.starts_with("read_image") || name.starts_with("write_image");
  facts.uses_intels_sub_groups = name.starts_with("intel_sub_group");
  // The library builds the work-group collectives that combine values from sub-groups.
  facts.uses_sub_groups = name.contains("sub_group") || name.contains("work_group_reduce") ||
                          name.contains("work_group_scan") || name.contains("work_group_any") ||
                          name.contains("work_group_all");
  facts.uses_barriers = name == "barrier" || name.contains("work_group_") || name == "wait_group_events";
  facts.observes_groups = facts.uses_sub_groups || facts.uses_barriers ||
                          (name.starts_with("get_") && (name.contains("local") || name.contains("group")));
  return facts;
}

Facts facts_of(llvm::Function &function, const FactTable &table) {
  Facts facts;
  uint64_t frame_bytes = 0;
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    facts.instructions = SaturatingAdd<uint64_t>(facts.instructions, 1);
    if (const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      const auto size = variable->getAllocationSize(function.getDataLayout());
      frame_bytes = SaturatingAdd(frame_bytes, size ? size->getKnownMinValue() : UINT64_MAX);
    } else if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      facts.add_call(call->isInlineAsm() ? Facts{.observes_groups = true} : table.at(call->getCalledFunction()));
    }
  }
  for (const llvm::Argument &argument : function.args())
    frame_bytes = SaturatingAdd(frame_bytes, argument.getPassPointeeByValueCopySize(function.getDataLayout()));
  facts.private_bytes = SaturatingAdd(facts.private_bytes, frame_bytes);
  for (const llvm::GlobalObject *symbol : ir::symbols_named_by(function))
    if (const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(symbol))
      if (variable->getAddressSpace() == spir::Local) facts.local_variables.insert(variable);
  return facts;
}

FactTable gather_facts(llvm::Module &module) {
  FactTable table;
  for (const llvm::Function &function : module)
    if (function.isDeclaration()) table[&function] = facts_of_builtin(function.getName());
  for (const ir::CallGroup &group : ir::call_groups(module))
    for (llvm::Function *function : group.functions) table.try_emplace(function, facts_of(*function, table));
  return table;
}

uint64_t size_of(const llvm::GlobalVariable &variable) {
  return variable.getDataLayout().getTypeAllocSize(variable.getValueType());
}

KernelInfo describe_kernel(const llvm::Function &kernel, const Facts &facts) {
  KernelInfo info = read_signature(kernel);
  require(facts.private_bytes <= limits::private_bytes, CL_INVALID_VALUE,
          "'{}' needs {} bytes of private memory for each work-item, and the limit is {} MiB", info.name,
          facts.private_bytes, limits::private_bytes / limits::mebibyte);
  require(
      facts.instructions <= limits::instructions, CL_INVALID_VALUE,
      "'{}' has more than {} instructions once the functions with barriers or images are inlined, which is the limit",
      info.name, limits::instructions);
  info.private_bytes = facts.private_bytes;
  for (const llvm::GlobalVariable *variable : facts.local_variables)
    info.local_bytes = SaturatingAdd(info.local_bytes, size_of(*variable));
  info.observes_groups = facts.observes_groups || !facts.local_variables.empty() || info.has_local_arguments();
  info.uses_barriers = facts.uses_barriers;
  info.uses_sub_groups = facts.uses_sub_groups;
  info.uses_printf = facts.uses_printf;
  // Kernels for Intel's devices, OpenCV's among them, take each row of a narrow group for a sub-group.
  if (const size_t row = info.required_local_size[0];
      facts.uses_intels_sub_groups && !required_sub_group_size(info) && (row == 8 || row == 16))
    info.attributes += fmt::format(" {}({})", sub_group_attribute, row);
  return info;
}

std::string measure_variables(const llvm::Module &module, Unit &unit) {
  uint64_t data_bytes = 0;
  unit.variable_bytes = 0;
  for (const llvm::GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() == spir::Local) continue;
    // Even an empty struct counts, since a total of zero says that there is nothing to load.
    if (ir::is_program_variable(variable)) unit.variable_bytes += std::max<uint64_t>(size_of(variable), 1);
    data_bytes = SaturatingAdd(data_bytes, size_of(variable));
    if (data_bytes > limits::program_data_bytes)
      return error_at(variable, fmt::format("the program's variables take more than {} MiB, which is the limit",
                                            limits::program_data_bytes / limits::mebibyte));
  }
  return {};
}

} // namespace

std::string describe_program(llvm::Module &module, Unit &unit) {
  std::string log = measure_variables(module, unit);
  const FactTable table = gather_facts(module);
  unit.kernels.clear();
  for (const llvm::Function &function : module) {
    if (function.isDeclaration() || function.getCallingConv() != llvm::CallingConv::SPIR_KERNEL) continue;
    try {
      unit.kernels.push_back(describe_kernel(function, table.at(&function)));
    } catch (const Error &error) {
      log += error_at(function, error.what());
    }
  }
  return log;
}

} // namespace runnel::compiler
