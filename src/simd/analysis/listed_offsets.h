#pragma once

#include "simd/layout.h"
#include "simd/options.h"

#include <llvm/IR/IRBuilder.h>

/// An offset that is a constant for each work-item of a group, as Primitive::Listed gives it. Work-items that do not
/// come to the access have none; if any of the others comes, all do.
namespace runnel::simd {

using ListedOffsets = std::vector<std::optional<int32_t>>;

/// By local linear id. None is negative.
llvm::Value *emit_listed_offset(llvm::IRBuilder<> &builder, const ListedOffsets &offsets);
ListedOffsets listed_offsets(const llvm::Instruction &call);
bool has_listed_offsets(const llvm::Function &region);

/// `base + listed offset + constant`.
struct ListedAddress {
  const llvm::Value *base;
  const llvm::Instruction *offset;
  int64_t constant;
};
std::optional<ListedAddress> listed_address(const llvm::Instruction &access);

/// How far apart most neighbouring lanes are, if there is such a distance.
std::optional<int64_t> usual_stride(const llvm::Instruction &call, const Options &options, const Layout &layout);

} // namespace runnel::simd
