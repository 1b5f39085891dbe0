#include "simd/widen/idle_updates.h"

#include "simd/analysis/operation_costs.h"
#include "simd/widen/lane_addresses.h"
#include "simd/widen/per_lane.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace runnel::simd {

bool widen_idle_update(Tile &tile, const AtomicRMWInst &update) {
  if (!is_screened_by_gather(update, tile.shapes)) return false;
  IRBuilder<> &builder = tile.builder;
  Values seen;
  Mask changing;
  for (unsigned part = 0; part < tile.layout.parts(); ++part) {
    Value *before = builder.CreateFreeze(builder.CreateMaskedGather(tile.wide(update.getType()),
                                                                    LaneAddresses(tile, update, part).pointers(),
                                                                    update.getAlign(), tile.part_mask(part)));
    Value *after =
        buildAtomicRMWValue(update.getOperation(), builder, before, tile.vector(update.getValOperand(), part));
    Value *changes = builder.CreateICmpNE(after, before);
    changing.push_back(tile.where_on(part, changes, Constant::getNullValue(changes->getType())));
    seen.push_back(before);
  }
  const Mask mask = std::exchange(tile.mask, changing);
  widen_per_lane(tile, update);
  tile.mask = mask;
  if (update.use_empty()) return true;
  for (const auto [part, before] : enumerate(seen))
    tile.set(update, part, builder.CreateSelect(changing[part], tile.vector(&update, part), before));
  return true;
}

} // namespace runnel::simd
