#pragma once

#include "ir/pass_runner.h"
#include "targets/cpu/codegen.h"

namespace llvm {
class Function;
}

namespace runnel::cpu {

struct Item {
  llvm::Function *function = nullptr;  ///< See item_signature.h.
  std::vector<uint64_t> local_offsets; ///< Of each local variable in the arena.
  uint64_t local_bytes = 0;
  bool needs_fibres = false;
  bool reuses_locals = false; ///< Merged groups share their local variables, and so must run one after another.
  bool follows_stored_pointers = false;
  std::optional<unsigned> group_lanes; ///< The dimension whose groups are its work-items (group_lanes.h).
  std::optional<LaunchFacts> in_rows;  ///< If it would be better built again for these (flat_launches.h).
  std::vector<Accumulator> accumulators;
};

/// Turns a retargeted kernel into the vectoriser's input: one function, with everything inlined but its helpers and the
/// library's rare paths, and with the facts and the work-item functions folded in. The kernel loses its body.
///
///     kernel void k(int n) {                void k.item(int x, ..., int n, local int *t) {
///       local int t[64];              =>
///       t[get_local_id(0)] = f(n);            t[x] = the body of f, for n or its known value;
///     }                                     }
Item build_item(llvm::Function &kernel, const compiler::KernelInfo &info, const LaunchFacts &facts,
                ir::PassRunner &passes);

} // namespace runnel::cpu
