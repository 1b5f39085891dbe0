#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// After vectorisation: implements the elementwise primitives, and makes atomics in local memory plain accesses.
void lower_primitives(llvm::Function &function);

/// LLVM 22 turns a masked store of one lane into a plain store, but forgets a truncation that it had folded in, and so
/// writes too many bytes. This gets there first.
void lower_single_lane_stores(llvm::Function &function);

/// Last of all, for CPUs without mask registers. Between blocks LLVM keeps a mask in narrow lanes, and packs and
/// unpacks it at each use; this carries it in 32-bit lanes, as comparisons make it and blends take it.
void widen_masks_between_blocks(llvm::Function &function);

} // namespace runnel::cpu
