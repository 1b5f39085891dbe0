#include "simd/widen/two_runs.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace runnel::simd {

bool may_form_two_runs(const Tile &tile, const Instruction &access) {
  const Value *address = getLoadStorePointerOperand(&access);
  const Shape shape = tile.shapes.shape(address);
  if (!tile.shapes.options().thorough || !tile.target.mask_registers || shape.kind != Shape::Likely ||
      shape.stride <= 0 || access.isVolatile())
    return false;
  SetVector<const Value *> sources;
  sources.insert(address);
  for (size_t next = 0; next < sources.size(); ++next) {
    const auto *step = dyn_cast<Instruction>(sources[next]);
    if (!step || tile.shapes.shape(step).kind != Shape::Likely) continue;
    if (step->isIntDivRem()) return true;
    sources.insert_range(step->operands());
  }
  return false;
}

TwoRuns::TwoRuns(Tile &tile, const LaneAddresses &addresses, int64_t stride, unsigned part)
    : builder_(tile.builder), on_(tile.part_mask(part)), first_(addresses.run_through(0, stride)),
      last_(addresses.run_through(tile.layout.lanes - 1, stride)),
      hold_all_(tile.holds_where_on(part, builder_.CreateOr(first_.lanes, last_.lanes))) {}

std::pair<Value *, Value *> TwoRuns::masks_for(const Type *type) const {
  Value *first = spread_mask(builder_, first_.lanes, type), *last = builder_.CreateNot(first);
  if (!on_) return {first, last};
  Value *on = spread_mask(builder_, on_, type);
  return {builder_.CreateAnd(first, on), builder_.CreateAnd(last, on)};
}

Value *TwoRuns::load(Type *type, int64_t bytes) const {
  const auto [first, last] = masks_for(type);
  const auto from = [&](const LaneAddresses::Run &run) {
    return builder_.CreatePtrAdd(run.start, builder_.getInt64(bytes));
  };
  Value *head = builder_.CreateMaskedLoad(type, from(first_), Align(1), first, Constant::getNullValue(type));
  return builder_.CreateMaskedLoad(type, from(last_), Align(1), last, head);
}

void TwoRuns::store(Value *value) const {
  const auto [first, last] = masks_for(value->getType());
  builder_.CreateMaskedStore(value, first_.start, Align(1), first);
  builder_.CreateMaskedStore(value, last_.start, Align(1), last);
}

} // namespace runnel::simd
