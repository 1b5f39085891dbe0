#include "targets/cpu/bundles.h"

#include "ir/helpers.h"
#include "simd/analysis/column_walks.h"
#include "simd/memory_class.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

/// A group that waits for another could be waiting for one of its own bundle.
bool may_watch_other_groups(Function &item) {
  return any_of(ir::call_tree(item), [](Function *function) {
    return any_of(instructions(*function), [](const Instruction &access) {
      return (access.isAtomic() || access.isVolatile()) && !access.use_empty() &&
             access.getOperand(0)->getType()->getPointerAddressSpace() != simd::local_address_space;
    });
  });
}

} // namespace

std::optional<LaunchFacts> bundled(const compiler::KernelInfo &kernel, LaunchFacts facts) {
  constexpr uint64_t fewest_bundles = 8, most_local_bytes = 64 << 10;
  const auto is_local = [](const compiler::ArgumentInfo &argument) {
    return argument.kind == compiler::ArgumentKind::Local;
  };
  if (!kernel.uses_barriers || kernel.uses_sub_groups || kernel.uses_printf || any_of(kernel.arguments, is_local) ||
      kernel.local_bytes > most_local_bytes || kernel.private_bytes > most_local_bytes || facts.merged_size[0] ||
      product_of(facts.local_size) <= 1)
    return std::nullopt;
  for (unsigned dimension = 0; dimension < 2; ++dimension) {
    const uint64_t groups = facts.global_size[dimension];
    if (facts.local_size[dimension] != 1 || (groups && groups < fewest_bundles * groups_per_bundle)) continue;
    facts.merged_size = facts.local_size;
    facts.bundled_dimension = dimension;
    facts.uniform_groups = groups && groups % groups_per_bundle == 0;
    facts.local_size[dimension] = facts.uniform_groups ? groups_per_bundle : 0;
    facts.local_multiple[dimension] = facts.uniform_groups ? groups_per_bundle : 1;
    return facts;
  }
  return std::nullopt;
}

bool suits_bundles(Function &item, const simd::Options &options) {
  return !may_watch_other_groups(item) && simd::walks_columns(simd::BlockOrder(item), options);
}

} // namespace runnel::cpu
