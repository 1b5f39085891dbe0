#pragma once

#include <llvm/IR/IRBuilder.h>

namespace runnel::simd {

/// One object for each work-item, in the memory that the group function is given.
struct PrivateObject {
  bool crosses_barriers = false;
  uint64_t offset = 0; ///< Per work-item.
  uint64_t size = 0;
  /// Runs of this many bytes alternate between work-items, so that equal offsets make a contiguous vector.
  uint64_t granule = 0;
  llvm::MDNode *memory_class = nullptr;
  bool is_passed = false; ///< To a helper, which knows nothing of the offsets that it gets.
};

/// Hands out private objects and computes addresses in them.
class PrivateSpace {
public:
  /// No tile will have more lanes than `tile_capacity`.
  explicit PrivateSpace(unsigned tile_capacity) : tile_capacity_(tile_capacity) {}
  PrivateSpace(const PrivateSpace &) = default;
  PrivateSpace &operator=(const PrivateSpace &) = default;
  virtual ~PrivateSpace() = default;

  virtual PrivateObject allocate(llvm::LLVMContext &context, uint64_t size, llvm::Align alignment, uint64_t granule,
                                 bool crosses_barriers);
  /// The running work-item's address for an i32 offset, a multiple of the granule. Null stands for 0.
  virtual llvm::Value *address(llvm::IRBuilder<> &builder, const PrivateObject &object,
                               llvm::Value *offset = nullptr) const;
  /// Whether code accesses a part of a granule directly. In vectors, it goes through the whole word.
  virtual bool addresses_bytes() const { return false; }

  unsigned tile_capacity() const { return tile_capacity_; }
  uint64_t tile_bytes() const { return llvm::alignTo(used_[0] * tile_capacity_, 128); }
  /// For each unit of Param::GroupPitch.
  uint64_t group_bytes() const { return used_[1]; }

private:
  unsigned tile_capacity_;
  uint64_t used_[2] = {};
  unsigned count_ = 0;
};

} // namespace runnel::simd
