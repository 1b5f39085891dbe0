#pragma once

#include "simd/analysis/access_groups.h"
#include "simd/widen/lane_addresses.h"

namespace runnel::simd {

/// One group's accesses for one part, wherever its lanes point: a short vector for each lane, or a gather or a scatter.
/// Values go in and out as a vector for each element of the group.
class ScatteredAccess {
public:
  ScatteredAccess(Tile &tile, const AccessGroup &group, unsigned part);

  Values load_anywhere();
  void store_anywhere(const Values &fields);

protected:
  template <class Access> Access *annotate(Access *access) const {
    access->copyMetadata(anchor_, {llvm::LLVMContext::MD_tbaa});
    if (llvm::isa<llvm::LoadInst>(access) && !mask_)
      access->copyMetadata(anchor_, {llvm::LLVMContext::MD_invariant_load});
    return access;
  }

  llvm::Value *plain_load(llvm::Type *type, llvm::Value *address) const;
  void plain_store(llvm::Value *value, llvm::Value *address) const;
  int64_t bytes_from_anchor(int64_t element) const { return (element - group_.anchor) * size_; }
  /// With more lanes, words would fill several registers, where the elements themselves fill one.
  bool suits_words() const { return size_ < 4 && lanes_ >= 8 && lanes_ * 4 <= tile_.target.vector_bytes; }

  Tile &tile_;
  llvm::IRBuilder<> &builder_;
  const AccessGroup &group_;
  const llvm::Instruction &anchor_;
  unsigned part_;
  llvm::Value *mask_;
  unsigned lanes_;
  llvm::Type *element_;
  int64_t size_;
  llvm::Align alignment_;
  Shape shape_;
  LaneAddresses addresses_;

private:
  bool fits_chunk() const;
  Values load_chunks(llvm::Type *element, unsigned count) const;
  Values load_chunks_as_words() const;
  void store_chunks(Values fields) const;

  bool has_gather() const;
  llvm::Value *gather(int64_t bytes) const;
  llvm::Value *gather_words(int64_t bytes, unsigned size) const;
  llvm::Value *gather_instruction(int64_t bytes, unsigned size) const;
  void scatter(llvm::Value *value, int64_t bytes) const;
};

} // namespace runnel::simd
