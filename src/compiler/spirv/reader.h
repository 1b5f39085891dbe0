#pragma once

#include "compiler/spirv/builtin_calls.h"
#include "protocol/spirv_module.h"
#include "support/error.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/NoFolder.h>

#include <optional>
#include <unordered_map>

namespace runnel::spirv {

/// Fails the instruction that is being read.
template <class... Args> void expect(bool holds, fmt::format_string<Args...> reason, Args &&...arguments) {
  require(holds, CL_OUT_OF_RESOURCES, reason, std::forward<Args>(arguments)...);
}

/// What each id of a module stands for, and the place where the next instruction goes.
///
/// LLVM checks nothing as IR is made, and real modules do not pass the validator. So each
/// operand is checked here as far as making the instruction needs, nothing is folded, and LLVM's verifier sees the
/// rest.
class Reader {
public:
  Reader(const Module &source, llvm::Module &module);
  ~Reader();

  const Module &source;
  llvm::Module &module;
  llvm::IRBuilder<llvm::NoFolder> builder;
  std::map<uint32_t, uint64_t> specialisations;

  const Instruction &definition(Id id) const;
  const Instruction *find_definition(Id id) const;
  /// The operands after the decoration's number, or nothing.
  std::optional<Instruction> decoration(Id id, spv::Decoration which) const;
  llvm::SmallVector<Instruction, 1> decorations(Id id, spv::Decoration which) const;
  std::string name_of(Id id) const;

  llvm::Type *type(Id id) const;
  void set_type(Id id, llvm::Type *type) { types_[id] = type; }
  /// What a pointer type points to. Void counts as bytes.
  llvm::Type *pointee(Id pointer_type) const;
  llvm::Type *pointee_of(Id pointer) const { return pointee(definition(pointer).type); }

  /// In a function, one that is defined further down gets a stand-in.
  llvm::Value *value(Id id);
  llvm::Value *value(Id id, const llvm::Type *type);
  llvm::Value *integers(Id id);
  llvm::Value *reals(Id id);
  llvm::Value *pointer(Id id);
  llvm::Value *vector(Id id);
  llvm::Constant *constant(Id id) const;
  /// These two give null for anything else.
  llvm::Constant *find_constant(Id id) const { return constants_.contains(id) ? constants_.at(id) : nullptr; }
  llvm::Value *find_local(Id id) const { return locals_.contains(id) ? &*locals_.at(id) : nullptr; }
  std::optional<uint64_t> number(Id id) const;
  void define(Id id, llvm::Value *value);

  void begin_function(llvm::Function &function);
  llvm::BasicBlock *block(Id label);
  llvm::AllocaInst *new_variable(llvm::Type *type);
  void end_function();

  /// Converts the result to `result` where OpenCL C has an int for a truth.
  llvm::Value *call(llvm::StringRef builtin, llvm::ArrayRef<Operand> operands, llvm::Type *result = nullptr);
  llvm::Value *call(llvm::Function &callee, llvm::ArrayRef<llvm::Value *> arguments);
  llvm::Value *resize(llvm::Value *integers, llvm::Type *type, bool is_signed = false);
  llvm::Value *as_word(Id integer) { return resize(integers(integer), builder.getInt32Ty()); }
  llvm::Value *cast(llvm::Instruction::CastOps operation, llvm::Value *value, llvm::Type *type);
  llvm::Value *by_component(llvm::Type *type, llvm::function_ref<llvm::Value *(llvm::Value *index)> component);

private:
  std::unordered_map<Id, const Instruction *> definitions_;
  std::unordered_multimap<Id, Instruction> decorations_;
  std::unordered_map<Id, std::string> names_;
  std::unordered_map<Id, llvm::Type *> types_;
  std::unordered_map<Id, llvm::Constant *> constants_;
  llvm::Function *function_ = nullptr;
  std::unordered_map<Id, llvm::WeakTrackingVH> locals_;
  std::map<Id, std::unique_ptr<llvm::Argument>> stand_ins_;
};

/// Each of these makes the instructions of one family, and gives nothing for others. The value is null if it has none.
using Result = std::optional<llvm::Value *>;
Result read_arithmetic(Reader &reader, const Instruction &instruction);
Result read_conversion(Reader &reader, const Instruction &instruction);
Result read_composite(Reader &reader, const Instruction &instruction);
Result read_memory(Reader &reader, const Instruction &instruction);
Result read_atomic(Reader &reader, const Instruction &instruction);
Result read_group(Reader &reader, const Instruction &instruction);
Result read_image(Reader &reader, const Instruction &instruction);
llvm::Value *read_extended(Reader &reader, const Instruction &instruction);
/// Tries them all.
llvm::Value *read_operation(Reader &reader, const Instruction &instruction);

/// A type, a constant or a variable outside any function. Returns whether it was one.
bool read_declaration(Reader &reader, const Instruction &instruction);
void set_linkage(const Reader &reader, Id id, llvm::GlobalObject &symbol);

/// The value of a variable such as GlobalInvocationId. Null for any other.
llvm::Value *read_builtin_variable(Reader &reader, Id variable);
llvm::Value *make_sampler(Reader &reader, const Instruction &constant);
/// Such as "_rtz".
const char *rounding_suffix(uint32_t mode);

} // namespace runnel::spirv
