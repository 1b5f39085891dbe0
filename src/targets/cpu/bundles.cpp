#include "targets/cpu/bundles.h"

#include "ir/helpers.h"
#include "simd/analysis/column_walks.h"
#include "simd/memory_class.h"
#include "simd/transform/canonical_form.h"
#include "targets/cpu/item_signature.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

bool has_shape_for_bundles(const compiler::KernelInfo &kernel, const LaunchFacts &facts) {
  constexpr uint64_t most_local_bytes = 64 << 10, most_private_bytes = 16 << 20;
  return kernel.uses_barriers && !kernel.uses_sub_groups && !kernel.uses_printf && !kernel.has_local_arguments() &&
         kernel.local_bytes <= most_local_bytes &&
         kernel.private_bytes * product_of(facts.local_size) <= most_private_bytes && !facts.merged_size[0] &&
         product_of(facts.local_size) > 1;
}

/// Asks it of a copy in which the local id along that dimension, which is otherwise 0, counts groups.
bool walks_columns(Function &item, unsigned dimension, const simd::Options &options, ir::PassRunner &passes) {
  ValueToValueMapTy values;
  Function &copy = *CloneFunction(&item, values);
  IRBuilder<> builder(&copy.getEntryBlock(), copy.getEntryBlock().begin());
  for (const ItemSignature::Extent which : {ItemSignature::GroupId, ItemSignature::FirstId}) {
    Argument *id = ItemSignature::at(copy, ItemSignature::index(which, dimension));
    Value *sum = builder.CreateAdd(id, builder.CreateZExt(param(copy, simd::id_param(dimension)), id->getType()));
    id->replaceUsesWithIf(sum, [&](const Use &use) { return use.getUser() != sum; });
  }
  simd::make_canonical(copy, passes);
  const bool walks = simd::walks_columns(simd::BlockOrder(copy), options, dimension);
  copy.eraseFromParent();
  return walks;
}

} // namespace

bool may_watch_other_groups(Function &item) {
  return any_of(ir::call_tree(item), [](Function *function) {
    return any_of(instructions(*function), [](const Instruction &access) {
      return (access.isAtomic() || access.isVolatile()) && !access.use_empty() &&
             !is_contained({simd::local_address_space, simd::private_address_space},
                           access.getOperand(0)->getType()->getPointerAddressSpace());
    });
  });
}

std::optional<LaunchFacts> bundled(Function &item, const compiler::KernelInfo &kernel, LaunchFacts facts,
                                   const simd::Options &options, ir::PassRunner &passes) {
  if (!has_shape_for_bundles(kernel, facts)) return std::nullopt;
  const unsigned dimension = facts.local_size[0] != 1;
  const uint64_t groups = facts.global_size[dimension];
  if (facts.local_size[dimension] != 1 || (groups && groups < groups_per_bundle) || may_watch_other_groups(item) ||
      !walks_columns(item, dimension, options, passes))
    return std::nullopt;
  facts.merged_size = facts.local_size;
  facts.bundled_dimension = dimension;
  // With fewer, a launch may want smaller bundles, to have one for each thread.
  constexpr uint64_t many_bundles = 64;
  facts.uniform_groups = groups >= many_bundles * groups_per_bundle && groups % groups_per_bundle == 0;
  facts.local_size[dimension] = facts.uniform_groups ? groups_per_bundle : 0;
  facts.local_multiple[dimension] = facts.uniform_groups ? groups_per_bundle : 1;
  return facts;
}

} // namespace runnel::cpu
