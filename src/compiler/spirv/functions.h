#pragma once

#include "compiler/spirv/debug_info.h"

namespace runnel::spirv {

/// From its OpFunction and the instructions after that.
void declare_function(Reader &reader, std::span<const Instruction> from);

/// The body of one function, an instruction at a time.
class FunctionReader {
public:
  FunctionReader(Reader &reader, DebugInfo &debug, const Instruction &start);
  /// Up to and with its OpFunctionEnd.
  void read(const Instruction &instruction);

private:
  struct LoopHint {
    llvm::BasicBlock *block;
    bool is_header; ///< Or else the block that branches back.
    llvm::MDNode *hint;
  };

  void begin_block(Id label);
  Result read_control(const Instruction &in);
  llvm::Value *make_switch(const Instruction &in);
  void note_loop_hint(const Instruction &in, size_t mask);
  void finish();
  void connect(llvm::PHINode &phi, const Instruction &in);
  void attach_loop_hints();

  Reader &reader_;
  DebugInfo &debug_;
  llvm::Function &function_;
  Id id_;
  unsigned parameters_ = 0;
  std::vector<std::pair<llvm::PHINode *, const Instruction *>> phis_;
  std::vector<LoopHint> hints_;
};

} // namespace runnel::spirv
