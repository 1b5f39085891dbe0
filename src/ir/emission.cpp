#include "ir/emission.h"

#include "ir/division_fault.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/settings.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::ir {
namespace {

constexpr StringRef quick_flag = "runnel.quick";

/// A target fills its pipeline itself, so passes can be left out only as they are added.
class BackEnd : public legacy::PassManager {
public:
  explicit BackEnd(const Module &module) : is_quick_(module.getModuleFlag(quick_flag)) {}

  void add(Pass *pass) override {
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    if (is_quick_ && info && is_contained({"canon-freeze", "loop-reduce", "post-RA-sched"}, info->getPassArgument()))
      delete pass;
    else
      PassManager::add(pass);
  }

private:
  bool is_quick_;
};

std::string emit(Module &module, TargetMachine &machine, CodeGenFileType type) {
  for (Function &function : module) shield_vector_divisions(function);
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  BackEnd passes(module);
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    internal_error("LLVM cannot emit code for its target");
  passes.run(module);
  return std::string(bytes);
}

void write_file(const std::filesystem::path &path, const std::string &text) try {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  replace_file(path, text);
} catch (const Error &error) {
  warn("{}", error.what());
}

} // namespace

void drop_unused(Module &module) {
  for (bool dropped = true; dropped;) {
    SmallVector<GlobalValue *> unused;
    for (GlobalValue &global : module.global_values()) {
      global.removeDeadConstantUsers();
      if (global.use_empty() && (global.hasLocalLinkage() || global.isDeclaration())) unused.push_back(&global);
    }
    for (GlobalValue *global : unused) global->eraseFromParent();
    dropped = !unused.empty();
  }
}

void mark_for_quick_emission(Module &module) { module.setModuleFlag(Module::Max, quick_flag, 1); }

std::string emit_object(Module &module, TargetMachine &machine) {
  return emit(module, machine, CodeGenFileType::ObjectFile);
}

std::string emit_assembly(Module &module, TargetMachine &machine) {
  return emit(module, machine, CodeGenFileType::AssemblyFile);
}

Dumps::Dumps(const compiler::CodeOptions &options, std::string_view kernel) {
  if (!options.save_temps_prefix.empty())
    prefix_ = fmt::format("{}.{}", options.save_temps_prefix, kernel);
  else if (!settings::dump_dir.text().empty())
    prefix_ = fmt::format("{}/{}", settings::dump_dir.text(), kernel);
}

void Dumps::write_ir(const Module &module, std::string_view stage) const {
  if (prefix_.empty()) return;
  std::string text;
  raw_string_ostream(text) << module;
  write_file(fmt::format("{}.{}.ll", prefix_, stage), text);
}

void Dumps::write_assembly(const Module &module, TargetMachine &machine) const {
  if (!prefix_.empty()) write("s", emit_assembly(*CloneModule(module), machine));
}

void Dumps::write(std::string_view extension, const std::string &text) const {
  if (!prefix_.empty()) write_file(fmt::format("{}.{}", prefix_, extension), text);
}

} // namespace runnel::ir
