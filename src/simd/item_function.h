#pragma once

#include <llvm/IR/Function.h>

namespace llvm {
class CallInst;
}

/// The vectoriser's input: a function that runs one work-item.
namespace runnel::simd {

/// Its first parameters. Any further ones are the same for the whole group.
enum class Param : unsigned {
  X, ///< Local ids, local linear id and the group's size, all i32.
  Y,
  Z,
  Linear,
  SizeX,
  SizeY,
  SizeZ,
  // The rest are for the vectoriser's own passes.
  TileSlot,    ///< The work-item's place among those that run together.
  TileLanes,   ///< How many run together.
  GroupPitch,  ///< The group's size, padded.
  TileMemory,  ///< Private memory that the next tile may overwrite.
  GroupMemory, ///< Private memory that lasts across barriers.
  StateIn,     ///< Uniform values as they were at the last barrier.
  StateOut,    ///< Uniform values as they will be at the next one.
  Count
};
inline constexpr unsigned fixed_param_count = static_cast<unsigned>(Param::Count);

inline llvm::Argument *param(const llvm::Function &item, Param which) {
  return item.getArg(static_cast<unsigned>(which));
}
inline Param id_param(unsigned dimension) { return static_cast<Param>(dimension); }
inline Param size_param(unsigned dimension) { return static_cast<Param>(unsigned(Param::SizeX) + dimension); }

/// The ids of the work-item with this linear id, in a group of this size.
inline std::array<std::pair<Param, uint64_t>, 4> ids_of_item(uint64_t item, const std::array<uint64_t, 3> &size) {
  return {{{Param::X, item % size[0]},
           {Param::Y, item / size[0] % size[1]},
           {Param::Z, item / size[0] / size[1]},
           {Param::Linear, item}}};
}

llvm::Function *create_item_function(llvm::Module &module, llvm::ArrayRef<llvm::Type *> uniform_params,
                                     const llvm::Twine &name);

/// Calls that the vectoriser implements. builtins/primitives.h gives their meaning.
enum class Primitive : uint8_t {
  None,
  Barrier,
  SubGroupBarrier,
  Ballot,
  Shuffle,
  Combine,
  /// i1 (i1): true only if the operand is true for every work-item of the tile that is here.
  All,
  /// void (), alone in its block: the tile, which has had no side effect yet, starts again in the code for edges.
  Edge,
  /// T (T): an integer that is likely to be strided, made exactly so from each part's first lane. Any other is kept.
  Stride,
  /// T (T, i32 n), where no lane is off: a scalar that is the same in each aligned run of n work-items along x.
  Flat,
  /// T (T, i32 stride): a scalar that is likely to have that stride along x.
  Likely,
  /// i32 (<N x i32>, i32): the constant for a local linear id. See analysis/listed_offsets.h.
  Listed,
  /// A pure function with `elementwise_attribute`. Its vector form is declared as NAME.vN, for the device to lower.
  Elementwise,
};
inline constexpr const char *elementwise_attribute = "simd-elementwise";

Primitive primitive_of(const llvm::Instruction &instruction);
llvm::FunctionCallee declare_barrier(llvm::Module &module);
llvm::FunctionCallee declare_all(llvm::Module &module);
llvm::FunctionCallee declare_edge(llvm::Module &module);
llvm::FunctionCallee declare_stride(llvm::Module &module, llvm::Type *integer);
llvm::FunctionCallee declare_flat(llvm::Module &module, llvm::Type *scalar);
llvm::FunctionCallee declare_likely(llvm::Module &module, llvm::Type *scalar);
llvm::FunctionCallee declare_listed(llvm::Module &module, unsigned items);
/// On a call of Primitive::All, which is otherwise false wherever lanes may be off.
inline constexpr const char *under_masks_attribute = "simd-under-masks";

/// `(low, high, indices)`, all vectors of words: each lane's word of the two tables, by the low bits of its index.
/// The device lowers it.
llvm::FunctionCallee declare_permute(llvm::Module &module, unsigned lanes);
inline constexpr const char *permute_name = "__runnel_permute";

} // namespace runnel::simd
