#include "simd/transform/strips.h"

#include "ir/unrolling.h"
#include "simd/counted_loop.h"
#include "simd/item_function.h"

#include <llvm/ADT/MapVector.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// The header's phis, and what stands for them.
using State = MapVector<const Value *, Value *>;

class StripMiner {
public:
  StripMiner(const StripPlan &plan, Fixups &fixups)
      : plan_(plan), loop_(*plan.loop), header_(*loop_.getHeader()), before_(*loop_.getLoopPreheader()),
        latch_(*loop_.getLoopLatch()), exiting_(*loop_.getExitingBlock()), exit_(*loop_.getExitBlock()),
        fixups_(fixups), builder_(header_.getContext()), strip_(plan.options.local_size[0]) {}

  void run() {
    BasicBlock &entry = header_.getParent()->getEntryBlock();
    builder_.SetInsertPoint(&entry, entry.begin());
    for (const TripFunction::Column &column : plan_.trip.columns) {
      columns_.push_back(builder_.CreateAlloca(ArrayType::get(column.type, strip_)));
      columns_.back()->setAlignment(Align(plan_.options.target.vector_bytes));
    }
    State state;
    for (const PHINode &phi : header_.phis()) state[&phi] = phi.getIncomingValueForBlock(&before_);

    // What follows the loop may need more of the last trip than the recurrences, and then that trip stays there.
    const bool takes_last_trip =
        all_of(exit_.phis(), [&](const PHINode &result) { return source_of(result.getIncomingValue(0)); });
    before_.getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(&before_);
    Type *count = plan_.later_trips->getType();
    Value *trips = builder_.CreateAdd(plan_.later_trips, ConstantInt::get(count, takes_last_trip));
    Value *whole = builder_.CreateAnd(trips, ConstantInt::getSigned(count, -static_cast<int64_t>(strip_)));
    repeat(builder_.CreateLShr(whole, Log2_64(strip_)), state, [&](Value *) { emit_strip(state); });

    BasicBlock *after = builder_.GetInsertBlock(), *rest = new_block("rest");
    if (takes_last_trip) {
      // The count wraps to 0 where the loop makes as many trips as its type has values.
      builder_.CreateCondBr(builder_.CreateICmpUGT(whole, plan_.later_trips), &exit_, rest);
      for (PHINode &result : exit_.phis()) {
        Value *source = source_of(result.getIncomingValueForBlock(&exiting_));
        result.addIncoming(state.contains(source) ? state[source] : source, after);
      }
    } else {
      builder_.CreateBr(rest);
    }
    BranchInst::Create(&header_, rest);
    for (PHINode &phi : header_.phis()) {
      phi.setIncomingValueForBlock(&before_, state[&phi]);
      phi.replaceIncomingBlockWith(&before_, rest);
    }
  }

private:
  BasicBlock *new_block(const Twine &name) {
    return BasicBlock::Create(builder_.getContext(), name, header_.getParent());
  }

  /// The phi that a value of the last trip would pass to, or the value itself if it is no trip's. Otherwise null.
  Value *source_of(Value *result) const {
    if (loop_.isLoopInvariant(result)) return result;
    for (PHINode &phi : header_.phis())
      if (phi.getIncomingValueForBlock(&latch_) == result) return &phi;
    return nullptr;
  }

  /// Emits a loop whose body changes the state.
  void repeat(Value *times, State &state, function_ref<void(Value *)> body, bool stays_rolled = false) {
    BasicBlock &entry = header_.getParent()->getEntryBlock();
    SmallVector<AllocaInst *> variables;
    for (const auto &[phi, value] : state)
      variables.push_back(IRBuilder<>(&entry, entry.begin()).CreateAlloca(value->getType()));
    append_range(fixups_.variables, variables);
    const auto save = [&] {
      for (auto [entry, variable] : zip(state, variables)) builder_.CreateStore(entry.second, variable);
    };
    const auto restore = [&] {
      for (auto [entry, variable] : zip(state, variables))
        entry.second = builder_.CreateLoad(variable->getAllocatedType(), variable);
    };
    save();
    BasicBlock *last = nullptr;
    emit_counted_loop(builder_, Constant::getNullValue(times->getType()), times, 1, "strip", [&](Value *index) {
      restore();
      body(index);
      save();
      if (stays_rolled) last = builder_.GetInsertBlock();
    });
    if (last) ir::forbid_unrolling(*last->getTerminator());
    restore();
  }

  Value *element(size_t column, Value *trip) {
    return element_of(builder_, columns_[column], plan_.trip.columns[column].type, trip);
  }

  void emit_strip(State &state) {
    const State start = state;
    if (!plan_.recurrences.leaders.empty())
      repeat(builder_.getInt32(strip_), state, [&](Value *trip) { list_leaders(start, state, trip); });

    SmallVector<Value *> arguments(fixed_param_count);
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      arguments[static_cast<unsigned>(size_param(dimension))] = builder_.getInt32(plan_.options.local_size[dimension]);
    for (Value *input : plan_.trip.inputs) arguments.push_back(start.contains(input) ? start.lookup(input) : input);
    append_range(arguments, columns_);
    emit_tile_loops(builder_, BlockOrder(*plan_.trip.function), nullptr, plan_.layout, plan_.options, arguments,
                    fixups_);

    if (has_sparse_sums())
      apply_updates_that_count(state);
    else if (!plan_.recurrences.accumulators.empty())
      repeat(builder_.getInt32(strip_), state, [&](Value *trip) { apply_updates(state, trip); });
    for (const auto &[phi, step] : plan_.recurrences.counters)
      state[phi] = advance(builder_, start.lookup(phi), step, builder_.getInt32(strip_));
  }

  void list_leaders(const State &start, State &state, Value *trip) {
    const Recurrences &recurrences = plan_.recurrences;
    State values = state;
    const auto value_of = [&](Value *value) { return values.contains(value) ? values[value] : value; };
    for (const auto &[phi, step] : recurrences.counters) values[phi] = advance(builder_, start.lookup(phi), step, trip);
    for (const Instruction *step : recurrences.leading_steps) {
      Instruction *copy = step->clone();
      for (Use &operand : copy->operands()) operand = value_of(operand);
      values[step] = builder_.Insert(copy);
    }
    for (const auto [column, leader] : enumerate(recurrences.leaders)) {
      builder_.CreateStore(values[leader], element(column, trip));
      state[leader] = value_of(leader->getIncomingValueForBlock(&latch_));
    }
  }

  bool has_sparse_sums() const {
    const auto &accumulators = plan_.recurrences.accumulators;
    return any_of(plan_.trip.columns, [](const TripFunction::Column &column) { return !isa<PHINode>(column.owner); }) &&
           all_of(accumulators, [](const Recurrences::Accumulator &sum) {
             return sum.phi->getType()->isFloatingPointTy() && any_of(sum.chain, IsaPred<PHINode, SelectInst>);
           });
  }

  /// Each addition of reals waits for the one before, so those of trips that took no part are worth leaving out.
  void apply_updates_that_count(State &state) {
    Value *counts = nullptr;
    for (const auto [index, column] : enumerate(plan_.trip.columns)) {
      if (isa<PHINode>(column.owner)) continue;
      Type *bits = builder_.getIntNTy(column.type->getScalarSizeInBits());
      Value *neutral = builder_.CreateBitCast(neutral_operand(cast<Instruction>(*column.owner), column.operand), bits);
      Value *terms =
          builder_.CreateAlignedLoad(FixedVectorType::get(bits, strip_), columns_[index], columns_[index]->getAlign());
      Value *differs = builder_.CreateICmpNE(builder_.CreateFreeze(terms), builder_.CreateVectorSplat(strip_, neutral));
      counts = counts ? builder_.CreateOr(counts, differs) : differs;
    }
    Value *trips =
        builder_.CreateZExt(builder_.CreateBitCast(counts, builder_.getIntNTy(strip_)), builder_.getInt64Ty());
    state[trips] = trips;
    repeat(
        builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, trips), state,
        [&](Value *) {
          Value *left = state[trips];
          apply_updates(state, builder_.CreateBinaryIntrinsic(Intrinsic::cttz, left, builder_.getTrue()));
          state[trips] = builder_.CreateAnd(left, builder_.CreateSub(left, builder_.getInt64(1)));
        },
        true);
    state.erase(trips);
  }

  void apply_updates(State &state, Value *trip) {
    for (const auto &[phi, chain] : plan_.recurrences.accumulators)
      for (const Instruction *link : chain) {
        if (!isa<BinaryOperator, CallInst>(link)) continue;
        Instruction *update = link->clone();
        update->dropPoisonGeneratingAnnotations();
        for (Use &operand : isa<CallInst>(update) ? cast<CallInst>(update)->args() : update->operands())
          operand = state[phi];
        for (const auto [index, column] : enumerate(plan_.trip.columns))
          if (column.owner == link)
            update->setOperand(column.operand, builder_.CreateLoad(column.type, element(index, trip)));
        state[phi] = builder_.Insert(update);
      }
  }

  const StripPlan &plan_;
  const Loop &loop_;
  BasicBlock &header_, &before_, &latch_, &exiting_, &exit_;
  Fixups &fixups_;
  IRBuilder<> builder_;
  uint64_t strip_;
  SmallVector<AllocaInst *> columns_;
};

} // namespace

void run_in_strips(const StripPlan &plan, Fixups &fixups) { StripMiner(plan, fixups).run(); }

} // namespace runnel::simd
