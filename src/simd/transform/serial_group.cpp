#include "simd/transform/serial_group.h"

#include "ir/forks.h"
#include "simd/item_function.h"
#include "simd/region_driver.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/private_arrays.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

void add_barrier(BasicBlock::iterator before) {
  if (const Instruction *previous = before->getPrevNode(); previous && primitive_of(*previous) == Primitive::Barrier)
    return;
  if (primitive_of(*before) == Primitive::Barrier) return;
  IRBuilder<> builder(&*before);
  builder.CreateCall(declare_barrier(*before->getModule()), builder.getInt32(0));
}

/// Gives each such branch a region to itself, and starts one wherever their sides join.
void isolate_forks(const ShapeAnalysis &group) {
  const PostDominatorTree later(*group.order()[0]->getParent());
  SmallVector<BasicBlock *> forks, joins;
  for (BasicBlock *block : group.order().blocks()) {
    if (succ_size(block) < 2 || group.is_masked(block) || group.branch_diverges(block)) continue;
    BasicBlock *join = later.getNode(block)->getIDom()->getBlock();
    if (none_of(ir::blocks_between(*block, join), has_barrier)) continue;
    forks.push_back(block);
    if (join && !group.is_masked(join) && succ_size(join)) joins.push_back(join);
  }
  for (const Loop *loop : group.order().loops().getLoopsInPreorder())
    if (any_of(loop->blocks(), has_barrier)) joins.push_back(loop->getHeader());
  for (BasicBlock *join : joins) add_barrier(join->getFirstInsertionPt());
  for (BasicBlock *fork : forks) {
    add_barrier(fork->getTerminator()->getIterator());
    for (BasicBlock *side : to_vector(successors(fork))) {
      BasicBlock *edge = SplitEdge(fork, side);
      add_barrier(edge->getFirstInsertionPt());
    }
  }
}

} // namespace

bool passes_barriers_together(const ShapeAnalysis &group) {
  return none_of(group.order().blocks(),
                 [&](const BasicBlock *block) { return group.is_masked(block) && has_barrier(block); });
}

GroupFunction build_serial_group(Function &item, Options options, ir::PassRunner &passes) {
  options.forced_width = 1;
  options.sub_group_size = 0;
  const std::string name = (item.getName() + ".serial").str();
  make_canonical(item, passes);
  isolate_forks(ShapeAnalysis(BlockOrder(item), options));
  make_canonical(item, passes);
  const Barriers barriers = isolate_barriers(item);
  PrivateSpace space(1);
  move_private_arrays(item, barriers, space);
  const Regions regions = cut_at_barriers(item, barriers, options, space);
  for (const Region &region : regions.regions) make_canonical(*region.function, passes);
  GroupFunction group;
  group.function = drive_regions(regions, std::vector<Layout>(regions.regions.size()), options, space, name);
  group.bytes_per_item = space.group_bytes();
  group.fixed_bytes = space.tile_bytes() + group.bytes_per_item * most_pitch_padding;
  return group;
}

} // namespace runnel::simd
