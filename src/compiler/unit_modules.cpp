#include "compiler/unit_modules.h"

#include "compiler/kernel_info.h"
#include "compiler/perturbation.h"
#include "compiler/program_checks.h"
#include "compiler/source_sites.h"
#include "compiler/spirv/translation.h"
#include "ir/debug_info.h"
#include "ir/llvm_errors.h"
#include "ir/spir.h"
#include "ir/symbol_graph.h"
#include "support/error.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace runnel::compiler {
namespace {

struct Workspace {
  llvm::LLVMContext context;
  ir::ErrorCollector diagnostics{context};
};

std::string bitcode_of(const llvm::Module &module) {
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

void verify(const llvm::Module &module) {
  require(module.getTargetTriple().getArch() == llvm::Triple::spir64 && !llvm::verifyModule(module), CL_INVALID_BINARY,
          "the binary's bitcode is not a valid program");
}

std::unique_ptr<llvm::Module> load_whole(const Unit &unit, llvm::LLVMContext &context) {
  std::unique_ptr<llvm::Module> module = ir::load_lazily(unit, context);
  ir::check_loaded(module->materializeAll());
  verify(*module);
  return module;
}

/// Settles what C leaves to a system linker.
void settle_linkage(llvm::Module &module) {
  // A C99 inline definition stands in for an external one, which OpenCL programs hardly ever supply.
  for (llvm::Function &function : module)
    if (function.hasAvailableExternallyLinkage()) function.setLinkage(llvm::GlobalValue::LinkOnceAnyLinkage);
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
}

/// A unit holds casts as they were written, which the checker reports and define_behaviour() gives their values.
void restore_casts(llvm::Module &module) {
  for (llvm::Function &callee : llvm::make_early_inc_range(module)) {
    const bool is_signed = callee.getIntrinsicID() == llvm::Intrinsic::fptosi_sat;
    if (!is_signed && callee.getIntrinsicID() != llvm::Intrinsic::fptoui_sat) continue;
    for (llvm::User *user : llvm::make_early_inc_range(callee.users()))
      llvm::ReplaceInstWithInst(
          llvm::cast<llvm::Instruction>(user),
          llvm::CastInst::Create(is_signed ? llvm::Instruction::FPToSI : llvm::Instruction::FPToUI, user->getOperand(0),
                                 user->getType()));
    callee.eraseFromParent();
  }
}

/// Drops what no kernel can reach, so that only faults which matter fail the build.
void drop_unused(llvm::Module &module) {
  std::vector<llvm::GlobalObject *> roots;
  for (llvm::Function &function : module)
    if (function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL) roots.push_back(&function);
  for (llvm::GlobalVariable &variable : module.globals())
    if (ir::is_program_variable(variable)) roots.push_back(&variable);
  llvm::erase_if(roots, [](const llvm::GlobalObject *root) { return root->isDeclaration(); });
  ir::keep_only(module, ir::reachable_from(roots));
}

/// Reads only the functions that kernels use, which in a program with a large library of its own are few.
std::unique_ptr<llvm::Module> load_used(const Unit &unit, llvm::LLVMContext &context) {
  std::unique_ptr<llvm::Module> module = ir::load_lazily(unit, context);
  drop_unused(*module);
  verify(*module);
  return module;
}

bool describe_executable(llvm::Module &module, Unit &unit, const Dialect &dialect, std::string &log) {
  std::string errors = find_program_errors(module, dialect.inline_assembly);
  if (errors.empty()) errors = describe_program(module, unit);
  if (errors.empty()) errors = find_unmet_requirements(module, unit, dialect.sub_group_sizes);
  log += errors;
  return errors.empty();
}

std::optional<Unit> unit_of(llvm::Module &module, cl_program_binary_type type, const Dialect &dialect,
                            std::string &log) {
  Unit unit{.type = type};
  if (type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
    drop_unused(module);
    if (!describe_executable(module, unit, dialect, log)) return std::nullopt;
    forget_source_sites(module);
  }
  unit.bitcode = bitcode_of(module);
  return unit;
}

/// LLVM's linker would find these too, but could not say where they are.
std::string find_duplicates(const llvm::Module &linked, const llvm::Module &next) {
  const auto is_strong = [](const llvm::GlobalValue *symbol) {
    return symbol && symbol->hasExternalLinkage() && !symbol->isDeclaration();
  };
  std::string log;
  for (const llvm::GlobalObject &symbol : next.global_objects())
    if (is_strong(&symbol) && is_strong(linked.getNamedValue(symbol.getName())) &&
        !symbol.getName().starts_with(spir::kernel_body_prefix))
      log += error_at(symbol, fmt::format("'{}' is defined in more than one of the linked programs",
                                          spir::source_spelling(symbol.getName())));
  return log;
}

} // namespace

std::optional<Unit> unit_from_source(const Translation &translation, cl_program_binary_type type,
                                     TranslationNotes &notes) {
  Workspace workspace;
  const std::unique_ptr<llvm::Module> module = translate(translation, workspace.context, notes);
  if (!module) return std::nullopt;
  workspace.diagnostics.check();
  settle_linkage(*module);
  restore_casts(*module);
  perturb_rounding(*module);
  if (!module->debug_compile_units().empty()) ir::adapt_debug_info(*module);
  return unit_of(*module, type, translation.dialect, notes.log);
}

std::optional<Unit> unit_from_spirv(const BuildRequest &request, const Options &options, cl_program_binary_type type,
                                    std::string &log) {
  Workspace workspace;
  const std::unique_ptr<llvm::Module> module = spirv::translate(request.spirv, options, workspace.context);
  workspace.diagnostics.check();
  perturb_rounding(*module);
  return unit_of(*module, type, request.dialect, log);
}

std::optional<Unit> link_units(std::span<const std::shared_ptr<const Unit>> inputs, cl_program_binary_type type,
                               const Dialect &dialect, std::string &log) {
  Workspace workspace;
  if (inputs.size() == 1 && type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
    return unit_of(*load_used(*inputs.front(), workspace.context), type, dialect, log);
  const std::unique_ptr<llvm::Module> linked = load_whole(*inputs.front(), workspace.context);
  llvm::Linker linker(*linked);
  for (const auto &input : inputs.subspan(1)) {
    std::unique_ptr<llvm::Module> next = load_whole(*input, workspace.context);
    log += find_duplicates(*linked, *next);
    if (!log.empty()) return std::nullopt;
    if (linker.linkInModule(std::move(next))) fail(CL_LINK_PROGRAM_FAILURE, "{}", workspace.diagnostics.errors());
  }
  return unit_of(*linked, type, dialect, log);
}

std::optional<Unit> verify_executable(const Unit &binary, const Dialect &dialect, std::string &log) {
  Workspace workspace;
  Unit unit = binary;
  if (!describe_executable(*load_used(binary, workspace.context), unit, dialect, log)) return std::nullopt;
  return unit;
}

std::string disassemble(const Unit &unit) {
  Workspace workspace;
  std::string text;
  llvm::raw_string_ostream(text) << *load_whole(unit, workspace.context);
  return text;
}

} // namespace runnel::compiler
