#pragma once

#include "instrument/workshop.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ValueHandle.h>

namespace runnel::check {

/// Where a pointer came from, as values that the kernel computes beside it. All are i64, but for two pointers.
struct Provenance {
  /// An array inside a struct.
  struct Member {
    llvm::WeakTrackingVH object, offset, size;
  };

  llvm::WeakTrackingVH object, offset, readable, writable;
  llvm::WeakTrackingVH shadow; ///< The start of a private object's shadow, or a null pointer.
  llvm::WeakTrackingVH table;  ///< Where a private object keeps the provenance of the pointers in it, or null.
  llvm::SmallVector<Member, 1> members;
};

/// Follows pointers back to their objects. Offsets are kept apart from addresses, so that no variable escapes by being
/// checked, and so that a pointer which has strayed into another object is still judged by its own.
///
///     p = c ? a + i : b;      =>      p = c ? a + i : b;
///                                     p_object = c ? A : B;  p_offset = c ? 4 * i : 0;  p_readable = c ? 64 : 16;
///
/// A pointer that has been in an integer or in shared memory is judged by the object that it points into.
class Provenances {
public:
  explicit Provenances(Workshop &shop);

  /// Moves the builder.
  Provenance of(llvm::Value *pointer);
  /// Has the stores and copies among these keep the tables up to date. Where no call is kept there are none, as
  /// pointer_members.h does their work.
  void record_stored_pointers(llvm::ArrayRef<llvm::Instruction *> instructions);

private:
  Provenance derive(llvm::Value *pointer);
  Provenance compute(llvm::Value *pointer);
  Provenance sized(uint32_t object, llvm::Value *readable, llvm::Value *writable) const;
  Provenance of_argument(llvm::Argument &argument);
  Provenance of_parameter(llvm::Argument &parameter);
  Provenance of_result(llvm::CallInst &call);
  Provenance of_stored(llvm::LoadInst &load);
  Provenance of_variable(llvm::Value &variable);
  Provenance of_constant(llvm::Constant &constant);
  Provenance of_phi(llvm::PHINode &phi);
  Provenance moved(Provenance base, llvm::Value *distance);
  Provenance by_address(llvm::Instruction &pointer, llvm::Instruction *after);
  Provenance from_runtime(llvm::Value *address, unsigned space);
  Provenance among_buffers(llvm::Value *address, unsigned space);
  Provenance choose(llvm::Value *condition, Provenance first, Provenance second);
  Provenance join(Provenance first, llvm::BasicBlock *from, Provenance second, llvm::BasicBlock *at);
  llvm::Value *create_zeros(llvm::Function &function, uint64_t size);
  void add_private_parts(Provenance &provenance, llvm::Function &function, llvm::Type *type);
  llvm::Value *has_entries(const Provenance &holder, llvm::Value *size);
  llvm::Value *entry_of(const Provenance &holder);
  void find_escaped();
  void complete_phis();
  void complete_returns();

  Workshop &shop_;
  llvm::IRBuilder<> &builder_;
  std::map<llvm::Value *, Provenance> known_;
  llvm::SetVector<llvm::Value *> escaped_; ///< Objects whose address may come back from memory or from an integer.
  llvm::DenseSet<llvm::Value *> padded_;
  std::vector<llvm::PHINode *> incomplete_;
  llvm::SetVector<llvm::Function *> returning_; ///< The helpers whose callers read the provenance of their result.
  size_t completed_returns_ = 0;
  llvm::Value *blank_entry_ = nullptr;
};

} // namespace runnel::check
