#pragma once

#include "protocol/unit.h"

#include <string_view>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace runnel::ir {

/// Erases the internal functions and variables that nothing uses.
void drop_unused(llvm::Module &module);

/// Spares the module the back end's passes that cost a tenth of a compile, and seldom change its speed.
void mark_for_quick_emission(llvm::Module &module);

std::string emit_object(llvm::Module &module, llvm::TargetMachine &machine);
std::string emit_assembly(llvm::Module &module, llvm::TargetMachine &machine);

/// Writes a kernel's stages where RUNNEL_DUMP_DIR or -save-temps asks for them.
class Dumps {
public:
  Dumps(const compiler::CodeOptions &options, std::string_view kernel);

  void write_ir(const llvm::Module &module, std::string_view stage) const;
  void write_assembly(const llvm::Module &module, llvm::TargetMachine &machine) const;
  void write(std::string_view extension, const std::string &text) const;

private:
  std::string prefix_;
};

} // namespace runnel::ir
