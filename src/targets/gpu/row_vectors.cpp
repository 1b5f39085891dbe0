#include "targets/gpu/row_vectors.h"

#include "ir/reducible_loops.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

/// What the accesses of one loop share.
struct Trips {
  Instruction *before; ///< The end of the preheader.
  Value *number;       ///< Of the running trip, from 0.
  WeakTrackingVH last; ///< Null unless the loop is counted.
  unsigned at_once = 1;
};

/// Memory delivers scattered sectors at a fraction of its speed, so several vectors move together.
constexpr unsigned burst_bytes = 128;

using Values = SmallVector<Value *, 8>;

/// Elements are numbered in the order of the walk, and so are the aligned vectors that hold them.
class RowMover {
public:
  RowMover(const RowAccess &row, Value *first_offset, const Trips &trips)
      : row_(row), access_(*row.access), trips_(trips), builder_(trips.before), size_(std::abs(row.step)),
        length_(size_ == 8 ? 2 : 4), element_(builder_.getIntNTy(8 * size_)) {
    builder_.SetCurrentDebugLocation(access_.getDebugLoc());
    strip_ = std::max<unsigned>(length_, std::min<unsigned>(trips.at_once, burst_bytes / size_));
    vector_ = size_ == 1 ? static_cast<Type *>(builder_.getInt32Ty()) : FixedVectorType::get(element_, length_);
    first_ = builder_.CreatePtrAdd(row.base, builder_.CreateSExt(first_offset, builder_.getInt64Ty()));
    // As a sum, so that what is known of either part's low bits shows.
    Value *low_bits = builder_.CreateAdd(builder_.CreatePtrToInt(row.base, builder_.getInt32Ty()), first_offset);
    Value *index = builder_.CreateLShr(low_bits, Log2_64(size_));
    phase_ = builder_.CreateAnd(row.step > 0 ? index : builder_.CreateNot(index), length_ - 1);
  }

  void run() {
    switch (row_.way) {
    case RowAccess::Ahead: return replace_load(load_ahead());
    case RowAccess::OnDemand: return replace_load(load_on_demand());
    case RowAccess::Recalled: return replace_load(recall());
    case RowAccess::Gathered: return gather();
    }
  }

private:
  Value *number(int64_t value) { return ConstantInt::getSigned(builder_.getInt32Ty(), value); }

  /// They become registers afterwards.
  Values new_variables(unsigned count, Type *type) {
    IRBuilder<> entry(&access_.getFunction()->getEntryBlock().front());
    Values variables;
    while (variables.size() < count) {
      variables.push_back(entry.CreateAlloca(type));
      builder_.CreateStore(Constant::getNullValue(type), variables.back());
    }
    return variables;
  }
  Values read(ArrayRef<Value *> variables) {
    return to_vector<8>(
        map_range(variables, [&](Value *variable) -> Value * { return builder_.CreateLoad(element_, variable); }));
  }
  void write(ArrayRef<Value *> variables, ArrayRef<Value *> values) {
    for (const auto [variable, value] : zip(variables, values)) builder_.CreateStore(value, variable);
  }
  /// Drops the first, and returns it.
  Value *shift_in(ArrayRef<Value *> variables, Value *value) {
    Values values = read(variables);
    values.push_back(value);
    write(variables, ArrayRef(values).drop_front());
    return values[0];
  }
  Value *choose(ArrayRef<Value *> values, Value *index) {
    Value *chosen = values[0];
    for (unsigned other = 1; other < length_; ++other)
      chosen = builder_.CreateSelect(builder_.CreateICmpEQ(index, number(other)), values[other], chosen);
    return chosen;
  }

  Value *address_of(Value *element) {
    return builder_.CreatePtrAdd(first_, builder_.CreateMul(builder_.CreateSExt(element, builder_.getInt64Ty()),
                                                            ConstantInt::getSigned(builder_.getInt64Ty(), row_.step)));
  }
  /// Of the vector that starts with this element.
  Value *vector_at(Value *element) {
    return address_of(row_.step > 0 ? element : builder_.CreateAdd(element, number(length_ - 1)));
  }
  unsigned lane_of(unsigned index) const { return row_.step > 0 ? index : length_ - 1 - index; }

  /// An aligned vector that holds one element of a buffer can be read whole.
  Value *load_vector(Value *first_element) {
    LoadInst *vector = builder_.CreateAlignedLoad(vector_, vector_at(first_element), Align(length_ * size_));
    vector->copyMetadata(access_, {LLVMContext::MD_invariant_load});
    return builder_.CreateFreeze(vector);
  }
  Values elements_of(Value *vector) {
    Values elements;
    for (unsigned index = 0; index < length_; ++index)
      elements.push_back(vector_->isVectorTy()
                             ? builder_.CreateExtractElement(vector, lane_of(index))
                             : builder_.CreateTrunc(builder_.CreateLShr(vector, 8 * lane_of(index)), element_));
    return elements;
  }
  /// A vector's worth of elements, from the one at `phase_` on.
  Values realigned(Value *first, Value *second) {
    if (!vector_->isVectorTy()) {
      Value *bits = builder_.CreateShl(phase_, 3);
      return elements_of(row_.step > 0 ? builder_.CreateIntrinsic(Intrinsic::fshr, vector_, {second, first, bits})
                                       : builder_.CreateIntrinsic(Intrinsic::fshl, vector_, {first, second, bits}));
    }
    Values both = elements_of(first), chosen;
    append_range(both, elements_of(second));
    for (unsigned index = 0; index < length_; ++index)
      chosen.push_back(choose(ArrayRef(both).drop_front(index), phase_));
    return chosen;
  }
  Value *start_of_vector_with(Value *element) {
    return builder_.CreateSub(builder_.CreateAnd(builder_.CreateAdd(element, phase_), number(-int64_t{length_})),
                              phase_);
  }

  void when(Value *condition) {
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(condition, access_.getIterator(), false));
  }
  Value *is_place_in_strip(unsigned place) {
    builder_.SetInsertPoint(&access_);
    return builder_.CreateICmpEQ(builder_.CreateAnd(trips_.number, strip_ - 1), number(place));
  }

  /// All threads load in the same trips, a vector ahead of need, and never one that the walk does not reach.
  Value *load_ahead() {
    Value *held = new_variables(1, vector_)[0];
    const Values coming = new_variables(strip_, element_);
    builder_.CreateStore(load_vector(builder_.CreateNeg(phase_)), held);
    Value *last_start = start_of_vector_with(trips_.last);
    when(is_place_in_strip(0));
    Value *vector = builder_.CreateLoad(vector_, held);
    Values elements;
    while (elements.size() < strip_) {
      Value *start = builder_.CreateSub(builder_.CreateAdd(trips_.number, number(elements.size() + length_)), phase_);
      Value *next = load_vector(builder_.CreateBinaryIntrinsic(Intrinsic::smin, start, last_start));
      append_range(elements, realigned(std::exchange(vector, next), next));
    }
    builder_.CreateStore(vector, held);
    write(coming, elements);
    builder_.SetInsertPoint(&access_);
    return shift_in(coming, Constant::getNullValue(element_));
  }

  Value *load_on_demand() {
    const Values held = new_variables(length_, element_);
    Value *held_start = new_variables(1, builder_.getInt32Ty())[0];
    builder_.CreateStore(number(INT32_MIN), held_start);
    builder_.SetInsertPoint(&access_);
    Value *start = start_of_vector_with(trips_.number);
    when(builder_.CreateICmpNE(start, builder_.CreateLoad(builder_.getInt32Ty(), held_start)));
    write(held, elements_of(load_vector(start)));
    builder_.CreateStore(start, held_start);
    builder_.SetInsertPoint(&access_);
    return choose(read(held), builder_.CreateSub(trips_.number, start));
  }

  Value *recall() {
    const Values history = new_variables(row_.lag, element_);
    for (const auto [index, variable] : enumerate(history))
      builder_.CreateStore(builder_.CreateAlignedLoad(element_, address_of(number(index)), Align(size_)), variable);
    // The store may come first in the trip, and must not have pushed the element out.
    builder_.SetInsertPoint(cast<Instruction>(trips_.number)->getParent()->getFirstInsertionPt());
    Value *oldest = builder_.CreateLoad(element_, history[0]);
    builder_.SetInsertPoint(row_.store);
    shift_in(history, builder_.CreateBitCast(row_.store->getOperand(0), element_));
    builder_.SetInsertPoint(&access_);
    return oldest;
  }

  void replace_load(Value *bits) {
    access_.replaceAllUsesWith(builder_.CreateBitCast(bits, access_.getType()));
    access_.eraseFromParent();
  }

  /// The elements before the first whole vector and after the last are stored as they come.
  void gather() {
    const Values history = new_variables(strip_ + length_ - 1, element_);
    Value *head = builder_.CreateAnd(builder_.CreateNeg(phase_), length_ - 1);
    Value *tail =
        builder_.CreateAdd(builder_.CreateAnd(builder_.CreateAdd(trips_.last, number(1)), strip_ - 1), phase_);
    builder_.SetInsertPoint(&access_);
    shift_in(history, builder_.CreateBitCast(access_.getOperand(0), element_));
    Value *start = builder_.CreateSub(builder_.CreateSub(trips_.number, number(strip_ - 1)), phase_);
    Value *skipped = builder_.CreateSub(number(length_ - 1), phase_);
    Value *is_whole =
        builder_.CreateOr(builder_.CreateIsNull(phase_), builder_.CreateICmpUGE(trips_.number, number(strip_)));
    for (unsigned first = 0; first < strip_; first += length_) {
      Value *ends_strip = is_place_in_strip(strip_ - 1);
      when(first ? ends_strip : builder_.CreateAnd(ends_strip, is_whole));
      const Values recent = read(history);
      Value *vector = PoisonValue::get(FixedVectorType::get(element_, length_));
      for (unsigned index = 0; index < length_; ++index)
        vector = builder_.CreateInsertElement(vector, choose(ArrayRef(recent).drop_front(first + index), skipped),
                                              lane_of(index));
      builder_.CreateAlignedStore(vector, vector_at(builder_.CreateAdd(start, number(first))), Align(length_ * size_));
    }

    builder_.SetInsertPoint(&access_);
    when(builder_.CreateOr(builder_.CreateICmpULT(trips_.number, head),
                           builder_.CreateICmpULT(builder_.CreateSub(trips_.last, trips_.number), tail)));
    access_.moveBefore(builder_.GetInsertPoint());
  }

  const RowAccess &row_;
  Instruction &access_;
  const Trips &trips_;
  IRBuilder<> builder_;
  int64_t size_;
  unsigned length_;    ///< Of a vector.
  unsigned strip_ = 0; ///< Elements that move together.
  Type *element_;
  Type *vector_ = nullptr; ///< As it is loaded. For bytes it is a word, which one shift realigns.
  Value *first_ = nullptr; ///< The address of element 0.
  Value *phase_ = nullptr; ///< How many elements come before that in its vector.
};

struct Plan {
  Trips trips;
  SmallVector<std::pair<RowAccess, WeakTrackingVH>> rows; ///< With the first offset, which may be another row's load.
};

/// Returns how many trips it will then take at once.
unsigned ask_for_unrolling(Loop &loop, unsigned trips) {
  constexpr uint64_t most_instructions = 1600, fewest_trips = 4;
  const uint64_t count = bit_floor(std::min<uint64_t>(trips, most_instructions / ir::size_of(loop)));
  if (!loop.isInnermost() || count < fewest_trips) return 1;
  loop.setLoopID(nullptr);
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", count);
  return count;
}

/// LLVM will not compute again what comes of a division by a variable, as the start of a thread's chunk often does.
void hide_quotients(Function &item) {
  for (Instruction &quotient : instructions(item))
    if (quotient.getOpcode() == Instruction::UDiv && !isa<Constant>(quotient.getOperand(1)) &&
        !all_of(quotient.users(), IsaPred<FreezeInst>)) {
      auto *hidden = new FreezeInst(&quotient, "", std::next(quotient.getIterator()));
      quotient.replaceUsesWithIf(hidden, [&](const Use &use) { return use.getUser() != hidden; });
    }
}

std::optional<Plan> plan_for(Loop &loop, RowLoops which, const ThreadIds &ids, ir::TripCounts &trips,
                             SCEVExpander &expander) {
  constexpr unsigned fewest_trips = 12, most_rows = 8;
  const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(&loop);
  if (!loop.isLoopSimplifyForm() || (most_trips && most_trips < fewest_trips)) return std::nullopt;
  constexpr unsigned most_short_trips = 64;
  if (which == RowLoops::LongAndMisaligned &&
      (!loop.isInnermost() || trips.evolution.getSmallConstantTripCount(&loop) <= most_short_trips))
    return std::nullopt;
  Instruction *before = loop.getLoopPreheader()->getTerminator();
  const SCEV *last = trips.evolution.getBackedgeTakenCount(&loop);
  const bool is_counted = loop.getExitingBlock() == loop.getLoopLatch() && !isa<SCEVCouldNotCompute>(last) &&
                          expander.isSafeToExpandAt(last, before);
  const SmallVector<RowAccess> rows = find_row_accesses(loop, is_counted, ids, trips);
  const auto is_known = [&](const RowAccess &row) { return expander.isSafeToExpandAt(row.first_offset, before); };
  if (rows.empty() || rows.size() > most_rows || !all_of(rows, is_known)) return std::nullopt;
  if (which == RowLoops::LongAndMisaligned && all_of(rows, std::mem_fn(&RowAccess::is_aligned_alike)))
    return std::nullopt;

  IntegerType *word = Type::getInt32Ty(before->getContext());
  Plan plan{{before, ir::count_trips(loop, word),
             is_counted ? expander.expandCodeFor(trips.evolution.getTruncateOrZeroExtend(last, word), word, before)
                        : nullptr}};
  for (const RowAccess &row : rows) plan.rows.emplace_back(row, expander.expandCodeFor(row.first_offset, word, before));
  // What recalls a store must see it before it moves.
  sort(plan.rows, [](const auto &a, const auto &b) { return a.first.way < b.first.way; });
  return plan;
}

} // namespace

bool move_rows_in_vectors(Function &item, RowLoops which, const ThreadIds &ids, bool has_few_threads,
                          const Tuning &tuning, ir::PassRunner &passes) {
  passes.run(item, "loop-simplify");
  hide_quotients(item);
  SmallVector<Plan> plans;
  {
    ir::TripCounts trips(item);
    // In a cycle with two entries, an access could run twice in one trip.
    if (ir::has_irreducible_loops(item, trips.loops)) return false;
    SCEVExpander expander(trips.evolution, "row");
    for (Loop *loop : trips.loops.getLoopsInPreorder())
      if (std::optional<Plan> plan = plan_for(*loop, which, ids, trips, expander)) {
        // A count is known mostly in hot code, which has more time for compiling.
        const unsigned count = trips.evolution.getSmallConstantTripCount(loop);
        plan->trips.at_once = ask_for_unrolling(*loop, !count            ? tuning.trips_along_rows
                                                       : has_few_threads ? tuning.trips_in_flight
                                                                         : tuning.counted_trips_along_rows);
        plans.push_back(std::move(*plan));
      }
  }
  if (plans.empty()) return false;
  for (const Plan &plan : plans)
    for (const auto &[row, first_offset] : plan.rows) RowMover(row, first_offset, plan.trips).run();
  passes.run(item, "promote,combine,simplifycfg,loop-unroll<O3;no-peeling;no-partial;no-runtime>,"
                   "combine,simplifycfg,early-cse<memssa>,combine,adce,simplifycfg");
  return true;
}

} // namespace runnel::gpu
