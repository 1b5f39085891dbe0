#include "pack.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>

namespace runnel::builtins {
namespace {

/// Makes images, samplers and events plain pointers. This is done on the text because what Clang emits for
/// __builtin_astype of one is not valid IR until then.
std::string with_plain_handles(llvm::StringRef text) {
  const llvm::Regex from_handle(R"(bitcast (target\([^)]*\) [^ ]+ to i64))");
  const llvm::Regex to_handle(R"(bitcast (\(?i64 [^ ]+ to target\())");
  const llvm::Regex null_handle(R"(target\([^)]*\) zeroinitializer)");
  const llvm::Regex handle(R"(target\("spirv[^)]*\))");
  const llvm::StringRef marker = "target(\"spirv";
  std::string result;
  for (const llvm::StringRef original : llvm::split(text, '\n')) {
    std::string line = original.str();
    if (original.contains(marker)) {
      line = to_handle.sub("inttoptr \\1", from_handle.sub("ptrtoint \\1", line));
      line = null_handle.sub("ptr addrspace(1) null", line);
      while (handle.match(line)) line = handle.sub("ptr addrspace(1)", line);
    }
    result.append(line).push_back('\n');
  }
  return result;
}

void run_passes(llvm::Module &module, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  if (LLVMErrorRef error = LLVMRunPasses(llvm::wrap(&module), passes, nullptr, options))
    stop(LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

/// Clang writes `?:` on vectors with masks, from which the optimiser does not always recover a floating-point select.
void restore_selects(llvm::Function &function) {
  using namespace llvm::PatternMatch;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    llvm::Value *condition = nullptr, *yes = nullptr, *no = nullptr;
    const auto when_false = m_And(m_Value(no), m_Not(m_SExt(m_Value(condition))));
    const auto when_true = m_And(m_Value(yes), m_SExt(m_Deferred(condition)));
    if (!match(&instruction, m_BitCast(m_Or(when_false, when_true)))) continue;
    llvm::Type *type = instruction.getType();
    if (llvm::CmpInst::makeCmpResultType(type) != condition->getType()) continue;
    const auto here = instruction.getIterator();
    yes = new llvm::BitCastInst(yes, type, "", here);
    no = new llvm::BitCastInst(no, type, "", here);
    instruction.replaceAllUsesWith(llvm::SelectInst::Create(condition, yes, no, "", here));
  }
}

void mark_callers_convergent(llvm::Function &callee) {
  for (llvm::User *user : callee.users()) {
    auto *call = llvm::dyn_cast<llvm::CallBase>(user);
    if (!call || call->getFunction()->isConvergent()) continue;
    call->getFunction()->setConvergent();
    mark_callers_convergent(*call->getFunction());
  }
}

/// What stays of a file's static symbols gets a name that no other file, and no user's program, can have.
void export_static_symbols(llvm::Module &module, llvm::StringRef name) {
  const std::string prefix = "__runnel." + name.str() + ".";
  for (llvm::GlobalObject &symbol : module.global_objects()) {
    if (!symbol.hasLocalLinkage()) continue;
    symbol.setName(prefix + symbol.getName().str());
    symbol.setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

} // namespace

std::unique_ptr<llvm::Module> prepare(llvm::StringRef name, llvm::StringRef text, llvm::LLVMContext &context) {
  llvm::SMDiagnostic diagnostic;
  auto module = llvm::parseAssemblyString(with_plain_handles(text), diagnostic, context);
  if (!module) stop(diagnostic.getMessage() + " in: " + diagnostic.getLineContents());
  if (llvm::verifyModule(*module, &llvm::errs())) stop("invalid IR");
  context.setDiscardValueNames(true);

  for (llvm::Function &function : *module) {
    restore_selects(function);
    if (function.isConvergent()) mark_callers_convergent(function);
    // Public functions are not inlined into each other, which keeps the library small.
    if (function.hasLocalLinkage() && !function.hasFnAttribute(llvm::Attribute::NoInline))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  run_passes(*module, "function(lower-expect,sroa,simplifycfg),always-inline,globaldce,"
                      "function(sroa,sccp,simplifycfg,loop(loop-rotate,loop-unroll-full),"
                      "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg),"
                      "cgscc(function-attrs),globaldce");
  export_static_symbols(*module, name);
  return module;
}

} // namespace runnel::builtins
