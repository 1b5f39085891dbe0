#pragma once

#include "targets/gpu/target.h"

#include <llvm/IR/IRBuilder.h>

namespace runnel::gpu {

/// The variable that stands for all of a launch's dynamic local memory.
inline constexpr const char *dynamic_local_name = "runnel$local";

/// One kernel on its way through the lowering.
struct Subject {
  const compiler::KernelInfo &info;
  const Facts &facts;
  const Target &target;

  size_t image_count() const;
  /// Among the parameters, which protocol/gpu_abi.h lists.
  unsigned first_argument() const { return image_count() ? 2 : 1; }
};

/// Reads what a launch gives a function that has the entry's parameters. An *item function* has three more at their
/// end: the position of its work-item, which is the global id less the offset.
class Frame {
public:
  Frame(const Subject &subject, llvm::Function &function, llvm::IRBuilder<> &builder)
      : facts_(subject.facts), target_(subject.target), function_(function), builder_(builder) {}

  /// Of ids and sizes.
  static llvm::IntegerType *index_type(const Facts &facts, llvm::LLVMContext &context) {
    return llvm::IntegerType::get(context, facts.simple_grid ? 32 : 64);
  }

  /// A member of the LaunchRecord.
  llvm::LoadInst *field(size_t offset, llvm::Type *type);
  llvm::Value *global_pointer(size_t offset);

  llvm::Value *local_id(unsigned dimension);
  llvm::Value *local_size(unsigned dimension);
  llvm::Value *enqueued_size(unsigned dimension);
  llvm::Value *group_id(unsigned dimension);
  llvm::Value *group_count(unsigned dimension);
  llvm::Value *global_size(unsigned dimension);
  llvm::Value *global_offset(unsigned dimension);
  /// Of the thread in the whole launch.
  llvm::Value *thread_position(unsigned dimension);
  /// These two are for item functions.
  llvm::Value *position(unsigned dimension);
  llvm::Value *global_id(unsigned dimension);

private:
  uint64_t known_group_count(unsigned dimension) const;
  llvm::Value *index(uint64_t value);
  llvm::Value *extent(size_t array_offset, unsigned dimension);
  llvm::Value *read(Target::Register which, unsigned dimension, uint64_t lowest, uint64_t end);

  const Facts &facts_;
  const Target &target_;
  llvm::Function &function_;
  llvm::IRBuilder<> &builder_;
};

} // namespace runnel::gpu
