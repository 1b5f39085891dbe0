#include "simd/widen/per_lane.h"

#include "simd/analysis/operation_costs.h"
#include "simd/memory_class.h"
#include "simd/transform/prefetch.h"
#include "simd/transform/retry_loops.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_pure(const Instruction &instruction) {
  return !instruction.mayReadOrWriteMemory() &&
         (!isa<CallInst>(instruction) || isSafeToSpeculativelyExecute(&instruction));
}

class LaneRunner {
public:
  LaneRunner(Tile &tile, const Instruction &instruction, unsigned part)
      : tile_(tile), builder_(tile.builder), instruction_(instruction), part_(part) {
    for (const Value *operand : instruction.operands())
      operands_.push_back(is_flat(operand) ? tile.scalar(operand, part) : tile.vector(operand, part));
    if (!instruction.getType()->isVoidTy() && !instruction.use_empty())
      empty_result_ = PoisonValue::get(tile.wide(instruction.getType()));
  }

  Values run() {
    Value *mask = tile_.part_mask(part_);
    if (mask && is_screened_by_gather(instruction_, tile_.shapes))
      return tile_.fast_or_slow(
          builder_.CreateIsNull(tile_.mask_bits(mask)), [&] { return Values{empty_result_}; },
          [&] { return claim_lines(), loop(); });
    claim_lines();
    if (is_prefetch(instruction_)) return prefetch(), Values{nullptr};
    // A call dwarfs the loop around it.
    if (isa<CallInst>(instruction_) && !is_pure(instruction_)) return loop();
    return tile_.fast_or_slow(
        !mask               ? nullptr
        : is_cheap_update() ? send_idle_lanes_aside(mask)
                            : tile_.all(mask),
        [&] { return unrolled(); }, [&] { return loop(); });
  }

private:
  bool is_flat(const Value *operand) const { return tile_.shapes.shape(operand).is_flat(); }

  bool is_cheap_update() const {
    const auto *update = dyn_cast<AtomicRMWInst>(&instruction_);
    return update && update->getSyncScopeID() == SyncScope::SingleThread && !is_flat(update->getPointerOperand()) &&
           tile_.layout.lanes * sizeof(uint64_t) <= Tile::spare_length;
  }

  /// Gives each lane that is off a spare place to update. Returns whether enough are on for that to beat a loop over
  /// them, whose end is hard to predict.
  Value *send_idle_lanes_aside(Value *mask) {
    Value *spare = builder_.CreatePtrAdd(tile_.spare_address(instruction_, instruction_.getOperand(0)->getType()),
                                         lane_steps(builder_.getInt64Ty(), tile_.layout.lanes, sizeof(uint64_t)));
    operands_[0] = tile_.where_on(part_, operands_[0], spare);
    return has_many_lanes(mask);
  }

  Value *has_many_lanes(Value *mask) {
    Value *count = builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, tile_.mask_bits(mask));
    return builder_.CreateICmpUGT(count, ConstantInt::get(count->getType(), tile_.layout.lanes / 3));
  }

  /// Nothing overlaps an instruction with a lock, so each would wait for its own line from another core's cache.
  void claim_lines() {
    if (!tile_.shapes.options().thorough || !(instruction_.isAtomic() || is_retry_loop(instruction_))) return;
    SmallVector<Value *, 1> scattered;
    for (const auto [operand, lanes] : zip(instruction_.operands(), operands_))
      if (operand->getType()->isPointerTy() && operand->getType()->getPointerAddressSpace() == global_address_space &&
          !tile_.shapes.shape(operand).has_stride())
        scattered.push_back(lanes);
    if (scattered.empty()) return;
    const auto claim = [&] {
      for (Value *addresses : scattered)
        for (unsigned lane = 0; lane < tile_.layout.lanes; ++lane)
          emit_prefetch(builder_, builder_.CreateExtractElement(addresses, lane), Intent::Write);
      return Values{nullptr};
    };
    // The lanes that are off would take their lines from other cores for nothing.
    Value *mask = tile_.part_mask(part_);
    tile_.fast_or_slow(mask ? has_many_lanes(mask) : nullptr, claim, [] { return Values{nullptr}; });
  }

  /// Harmless in lanes that are off.
  void prefetch() {
    const Value *address = instruction_.getOperand(0);
    const Shape shape = tile_.shapes.shape(address);
    for (unsigned lane = 0; lane < tile_.layout.lanes; ++lane)
      emit_copy(tile_, instruction_, [&](const Use &use) -> Value * {
        if (use.getOperandNo() != 0) return use;
        return shape.is_strided()
                   ? builder_.CreatePtrAdd(tile_.scalar(address, part_), builder_.getInt64(lane * shape.stride))
                   : builder_.CreateExtractElement(operands_[0], lane);
      });
  }

  Value *run_lane(Value *lane) {
    return emit_copy(tile_, instruction_, [&](const Use &use) {
      Value *operand = operands_[use.getOperandNo()];
      return is_flat(use) ? operand : extract_lane(builder_, operand, use->getType(), lane);
    });
  }

  Values unrolled() {
    Values results;
    for (unsigned lane = 0; lane < tile_.layout.lanes; ++lane) results.push_back(run_lane(builder_.getInt32(lane)));
    return {empty_result_ ? join_lanes(builder_, results) : nullptr};
  }

  Values loop() {
    Value *mask = tile_.part_mask(part_);
    Value *bits = mask ? tile_.mask_bits(mask) : builder_.getInt(APInt::getAllOnes(tile_.layout.lanes));
    bits = builder_.CreateZExt(bits, builder_.getInt64Ty());
    BasicBlock *before = builder_.GetInsertBlock(), *test = tile_.new_block("lanes"), *body = tile_.new_block("lane"),
               *after = tile_.new_block("lanes_done");
    builder_.CreateBr(test);
    builder_.SetInsertPoint(test);
    PHINode *remaining = builder_.CreatePHI(bits->getType(), 2);
    PHINode *results = empty_result_ ? builder_.CreatePHI(empty_result_->getType(), 2) : nullptr;
    builder_.CreateCondBr(builder_.CreateIsNotNull(remaining), body, after);

    builder_.SetInsertPoint(body);
    Value *lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, remaining, builder_.getTrue());
    Value *result = run_lane(lane);
    remaining->addIncoming(bits, before);
    remaining->addIncoming(builder_.CreateAnd(remaining, builder_.CreateSub(remaining, builder_.getInt64(1))), body);
    if (results) {
      results->addIncoming(empty_result_, before);
      results->addIncoming(insert_lane(builder_, results, result, lane), body);
    }
    builder_.CreateBr(test);
    builder_.SetInsertPoint(after);
    return {results};
  }

  Tile &tile_;
  IRBuilder<> &builder_;
  const Instruction &instruction_;
  unsigned part_;
  Values operands_;
  Value *empty_result_ = nullptr;
};

} // namespace

Instruction *emit_copy(Tile &tile, const Instruction &instruction, function_ref<Value *(const Use &)> operand) {
  Instruction *copy = instruction.clone();
  for (const Use &use : instruction.operands()) copy->setOperand(use.getOperandNo(), operand(use));
  return tile.builder.Insert(copy);
}

void widen_per_lane(Tile &tile, const Instruction &instruction) {
  if (is_pure(instruction)) {
    // Harmless in lanes that are off, and its result may be shared by parts whose masks differ.
    const Mask mask = std::exchange(tile.mask, {});
    tile.define(instruction, [&](unsigned part) { return LaneRunner(tile, instruction, part).run()[0]; });
    tile.mask = mask;
    return;
  }
  const bool has_value = !instruction.getType()->isVoidTy() && !instruction.mayHaveSideEffects();
  for (const unsigned part : tile.distinct_parts(has_value ? tile.shapes.shape(&instruction) : Shape::varying()))
    tile.set(instruction, part, LaneRunner(tile, instruction, part).run()[0]);
}

} // namespace runnel::simd
