#include "ir/atomic_idioms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace runnel::ir {
namespace {

constexpr const char *was_relaxed = "runnel.was_relaxed";

Value *without_casts(Value *value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
}

bool subtracts(const BinaryOperator &sum) {
  return is_contained({Instruction::Sub, Instruction::FSub}, sum.getOpcode());
}

/// What the sum adds to `old`, or takes from it. Null if it is no such sum.
Value *addend_of(const BinaryOperator &sum, const Value *old) {
  if (sum.getType()->isVectorTy() ||
      (!subtracts(sum) && !is_contained({Instruction::Add, Instruction::FAdd}, sum.getOpcode())))
    return nullptr;
  for (const unsigned side : seq(subtracts(sum) ? 1U : 2U))
    if (without_casts(sum.getOperand(side)) == old) return sum.getOperand(1 - side);
  return nullptr;
}

/// Emits the addition that the exchange would make if it succeeded, and gives the exchange's users its result.
AtomicRMWInst *add_atomically(IRBuilder<> &builder, AtomicCmpXchgInst &exchange, const BinaryOperator &sum,
                              Value *amount) {
  builder.SetCurrentDebugLocation(exchange.getDebugLoc());
  const bool is_real = sum.getType()->isFloatingPointTy();
  if (subtracts(sum)) amount = is_real ? builder.CreateFNeg(amount) : builder.CreateNeg(amount);
  const AtomicOrdering order =
      exchange.hasMetadata(was_relaxed) ? AtomicOrdering::Monotonic : exchange.getMergedOrdering();
  AtomicRMWInst *old =
      builder.CreateAtomicRMW(is_real ? AtomicRMWInst::FAdd : AtomicRMWInst::Add, exchange.getPointerOperand(), amount,
                              exchange.getAlign(), order, exchange.getSyncScopeID());
  old->copyMetadata(exchange, {LLVMContext::MD_tbaa});
  Value *result = builder.CreateInsertValue(PoisonValue::get(exchange.getType()),
                                            builder.CreateBitCast(old, exchange.getCompareOperand()->getType()), 0);
  exchange.replaceAllUsesWith(builder.CreateInsertValue(result, builder.getTrue(), 1));
  return old;
}

/// A loop of one block around a compare-and-exchange.
class Retry {
public:
  explicit Retry(AtomicCmpXchgInst &exchange)
      : exchange_(exchange), block_(*exchange.getParent()),
        expected_(dyn_cast<Instruction>(without_casts(exchange.getCompareOperand()))),
        sum_(dyn_cast<BinaryOperator>(without_casts(exchange.getNewValOperand()))) {}

  bool only_adds() const {
    return expected_ && sum_ && is_invariant(exchange_.getPointerOperand()) && addend() && exit() &&
           expects_what_memory_holds() && all_of(block_, [&](const Instruction &other) {
             if (isa<PHINode>(other)) return &other == expected_;
             return &other == &exchange_ || is_load_of_place(&other) ||
                    (!other.mayHaveSideEffects() && !other.mayReadFromMemory());
           });
  }

  void replace() const {
    BasicBlock *next = exit();
    IRBuilder<> builder(&block_, block_.getFirstInsertionPt());
    AtomicRMWInst *old = add_atomically(builder, exchange_, *sum_, addend());

    SmallVector<WeakVH> guesses{expected_};
    if (auto *phi = dyn_cast<PHINode>(expected_))
      for (Value *guess : phi->incoming_values()) guesses.emplace_back(without_casts(guess));
    expected_->replaceAllUsesWith(builder.CreateBitCast(old, expected_->getType()));
    exchange_.eraseFromParent();
    if (isa<PHINode>(expected_)) RecursivelyDeleteTriviallyDeadInstructions(expected_);
    for (Value *guess : guesses)
      if (guess && guess->use_empty() && isa<LoadInst>(guess) &&
          cast<LoadInst>(guess)->getPointerOperand() == old->getPointerOperand() &&
          !isStrongerThanMonotonic(cast<LoadInst>(guess)->getOrdering()))
        cast<LoadInst>(guess)->eraseFromParent();
    block_.getTerminator()->eraseFromParent();
    BranchInst::Create(next, &block_);
  }

private:
  bool is_invariant(const Value *value) const {
    return !isa<Instruction>(value) || cast<Instruction>(value)->getParent() != &block_;
  }
  bool is_field(Value *value, unsigned index) const {
    const auto *field = dyn_cast<ExtractValueInst>(without_casts(value));
    return field && field->getAggregateOperand() == &exchange_ && field->getIndices()[0] == index;
  }
  Value *next_guess() const {
    const auto *phi = dyn_cast<PHINode>(expected_);
    return phi ? without_casts(phi->getIncomingValueForBlock(&block_)) : nullptr;
  }
  bool is_load_of_place(const Value *value) const {
    const auto *load = dyn_cast<LoadInst>(value);
    return load &&
           (load == expected_ ||
            (load == next_guess() && load->getParent() == &block_ && exchange_.comesBefore(load))) &&
           load->getPointerOperand() == exchange_.getPointerOperand() && !isStrongerThanMonotonic(load->getOrdering());
  }
  Value *addend() const {
    Value *amount = addend_of(*sum_, expected_);
    return amount && is_invariant(amount) ? amount : nullptr;
  }

  bool expects_what_memory_holds() const {
    if (is_invariant(expected_)) return false;
    Value *guess = next_guess();
    return guess ? is_field(guess, 0) || is_load_of_place(guess) : is_load_of_place(expected_);
  }

  /// Null unless the block is left just when the exchange succeeds.
  BasicBlock *exit() const {
    Value *condition = nullptr, *a = nullptr, *b = nullptr;
    BasicBlock *on_success = nullptr, *on_failure = nullptr;
    if (!match(block_.getTerminator(), m_Br(m_Value(condition), on_success, on_failure))) return nullptr;
    if (CmpPredicate test; match(condition, m_Cmp(test, m_Value(a), m_Value(b)))) {
      if (is_field(b, 0)) std::swap(a, b);
      if (!CmpInst::isEquality(test) || !is_field(a, 0) || without_casts(b) != expected_) return nullptr;
      if (test == CmpInst::ICMP_NE || test == CmpInst::FCMP_UNE || test == CmpInst::FCMP_ONE)
        std::swap(on_success, on_failure);
    } else if (!is_field(condition, 1)) {
      return nullptr;
    }
    return on_failure == &block_ && on_success != &block_ ? on_success : nullptr;
  }

  AtomicCmpXchgInst &exchange_;
  BasicBlock &block_;
  Instruction *expected_;
  BinaryOperator *sum_;
};

/// Moves what prepares the next try to before the test, where it does no harm.
bool merge_latch(AtomicCmpXchgInst &exchange) {
  BasicBlock &header = *exchange.getParent();
  const auto is_latch = [&](const BasicBlock *block) {
    return block->getSinglePredecessor() == &header && block->getSingleSuccessor() == &header;
  };
  const auto found = find_if(successors(&header), is_latch);
  if (found == succ_end(&header) || succ_size(&header) != 2) return false;
  BasicBlock &latch = **found;
  const auto is_harmless = [&](const Instruction &step) {
    const auto *load = dyn_cast<LoadInst>(&step);
    return step.isTerminator() || (!isa<PHINode>(step) && isSafeToSpeculativelyExecute(&step)) ||
           (load && load->getPointerOperand() == exchange.getPointerOperand() &&
            load->getType()->getPrimitiveSizeInBits() ==
                exchange.getCompareOperand()->getType()->getPrimitiveSizeInBits() &&
            !isStrongerThanMonotonic(load->getOrdering()));
  };
  if (!all_of(latch, is_harmless)) return false;
  header.splice(header.getTerminator()->getIterator(), &latch, latch.begin(), latch.getTerminator()->getIterator());
  header.replacePhiUsesWith(&latch, &header);
  header.getTerminator()->replaceSuccessorWith(&latch, &header);
  latch.eraseFromParent();
  return true;
}

/// Programs that pun types carry the expected value round twice, as bits and as a real.
bool merge_twin_phis(AtomicCmpXchgInst &exchange) {
  auto *expected = dyn_cast<PHINode>(without_casts(exchange.getCompareOperand()));
  if (!expected) return false;
  bool found = false;
  for (PHINode &twin : make_early_inc_range(expected->getParent()->phis())) {
    const auto is_same = [&](const BasicBlock *from) {
      return without_casts(twin.getIncomingValueForBlock(from)) ==
             without_casts(expected->getIncomingValueForBlock(from));
    };
    if (&twin == expected || !all_of(twin.blocks(), is_same)) continue;
    twin.replaceAllUsesWith(
        IRBuilder<>(&*twin.getParent()->getFirstInsertionPt()).CreateBitCast(expected, twin.getType()));
    twin.eraseFromParent();
    found = true;
  }
  return found;
}

/// OpenCL C 1.x has no atomic load, so programs add zero.
bool read_plainly(AtomicCmpXchgInst &exchange) {
  auto *read = dyn_cast<AtomicRMWInst>(without_casts(exchange.getCompareOperand()));
  if (!read || read->getParent() != exchange.getParent() || read->getOrdering() != AtomicOrdering::Monotonic ||
      !is_contained({AtomicRMWInst::Or, AtomicRMWInst::Add}, read->getOperation()) ||
      !match(read->getValOperand(), m_Zero()))
    return false;
  LoadInst *load = IRBuilder<>(read).CreateAlignedLoad(read->getType(), read->getPointerOperand(), read->getAlign());
  load->setAtomic(AtomicOrdering::Monotonic, read->getSyncScopeID());
  read->replaceAllUsesWith(load);
  read->eraseFromParent();
  return true;
}

/// Where each way into the loop brings the expected value and its sum with the same amount, the loop adds them itself.
bool sum_within_loop(AtomicCmpXchgInst &exchange) {
  auto *expected = dyn_cast<PHINode>(without_casts(exchange.getCompareOperand()));
  auto *desired = dyn_cast<PHINode>(without_casts(exchange.getNewValOperand()));
  const BasicBlock *header = exchange.getParent();
  if (!expected || !desired || expected->getParent() != header || desired->getParent() != header) return false;
  const BinaryOperator *sample = nullptr;
  Value *amount = nullptr;
  for (const BasicBlock *from : desired->blocks()) {
    const auto *sum = dyn_cast<BinaryOperator>(without_casts(desired->getIncomingValueForBlock(from)));
    if (!sum) return false;
    const Value *guess = without_casts(expected->getIncomingValueForBlock(from));
    const bool is_swapped = sum->isCommutative() && without_casts(sum->getOperand(1)) == guess;
    Value *other = sum->getOperand(!is_swapped);
    if (without_casts(sum->getOperand(is_swapped)) != guess ||
        (sample && (sum->getOpcode() != sample->getOpcode() || other != amount)))
      return false;
    sample = sum;
    amount = other;
  }
  IRBuilder<> builder(exchange.getParent(), exchange.getParent()->getFirstInsertionPt());
  Value *sum = builder.CreateBinOp(sample->getOpcode(), builder.CreateBitCast(expected, sample->getType()), amount);
  desired->replaceAllUsesWith(builder.CreateBitCast(sum, desired->getType()));
  RecursivelyDeleteTriviallyDeadInstructions(desired);
  return true;
}

/// Nothing need come between a read and the exchange that follows it, so the first try may always succeed.
bool add_at_first_try(AtomicCmpXchgInst &exchange) {
  auto *read = dyn_cast<LoadInst>(without_casts(exchange.getCompareOperand()));
  const auto *sum = dyn_cast<BinaryOperator>(without_casts(exchange.getNewValOperand()));
  if (!read || !sum || read->getParent() != exchange.getParent() || isStrongerThanMonotonic(read->getOrdering()) ||
      read->getPointerOperand() != exchange.getPointerOperand())
    return false;
  SmallSetVector<Value *, 8> dependents;
  dependents.insert(read);
  for (Instruction &step : make_range(std::next(read->getIterator()), exchange.getIterator())) {
    const bool depends = any_of(step.operand_values(), [&](Value *operand) { return dependents.contains(operand); });
    if (step.mayHaveSideEffects() || (depends && step.mayReadFromMemory())) return false;
    if (depends) dependents.insert(&step);
  }
  Value *amount = addend_of(*sum, read);
  if (!amount || dependents.contains(amount)) return false;
  IRBuilder<> builder(&exchange);
  read->replaceAllUsesWith(builder.CreateBitCast(add_atomically(builder, exchange, *sum, amount), read->getType()));
  for (Value *step : drop_begin(dependents)) cast<Instruction>(step)->moveBefore(exchange.getIterator());
  exchange.eraseFromParent();
  read->eraseFromParent();
  return true;
}

bool is_relaxed_exchange(const Value *value) {
  const auto *update = dyn_cast<AtomicRMWInst>(value);
  return update && update->getOperation() == AtomicRMWInst::Xchg &&
         (update->getOrdering() == AtomicOrdering::Monotonic || update->hasMetadata(was_relaxed));
}

/// Nothing need come between the exchange that takes a sum out and the one that puts it back, either.
bool add_between_exchanges(AtomicRMWInst &put) {
  const auto *sum = dyn_cast<BinaryOperator>(without_casts(put.getValOperand()));
  if (!sum) return false;
  Instruction *before = put.getPrevNode();
  while (before && !before->mayReadOrWriteMemory() && !before->mayHaveSideEffects()) before = before->getPrevNode();
  if (!before || !is_relaxed_exchange(before)) return false;
  auto &take = cast<AtomicRMWInst>(*before);
  Value *amount = addend_of(*sum, &take);
  const auto *late = dyn_cast_or_null<Instruction>(amount);
  if (!amount || subtracts(*sum) || take.getPointerOperand() != put.getPointerOperand() ||
      take.getType() != put.getType() || (late && late->getParent() == take.getParent() && !late->comesBefore(&take)))
    return false;
  IRBuilder<> builder(&take);
  AtomicRMWInst *old = builder.CreateAtomicRMW(
      sum->getType()->isFloatingPointTy() ? AtomicRMWInst::FAdd : AtomicRMWInst::Add, take.getPointerOperand(), amount,
      take.getAlign(), AtomicOrdering::Monotonic, take.getSyncScopeID());
  old->copyMetadata(take, {LLVMContext::MD_tbaa});
  put.replaceAllUsesWith(take.getValOperand());
  take.replaceAllUsesWith(builder.CreateBitCast(old, take.getType()));
  put.eraseFromParent();
  take.eraseFromParent();
  return true;
}

} // namespace

void order_exchanges(Function &function) {
  constexpr AtomicOrdering both_ways = AtomicOrdering::AcquireRelease;
  for (Instruction &access : instructions(function))
    if (auto *update = dyn_cast<AtomicRMWInst>(&access); update && update->getOperation() == AtomicRMWInst::Xchg) {
      if (update->getOrdering() == AtomicOrdering::Monotonic)
        update->setMetadata(was_relaxed, MDNode::get(function.getContext(), {}));
      update->setOrdering(getMergedAtomicOrdering(update->getOrdering(), both_ways));
    } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access)) {
      if (exchange->getMergedOrdering() == AtomicOrdering::Monotonic)
        exchange->setMetadata(was_relaxed, MDNode::get(function.getContext(), {}));
      exchange->setSuccessOrdering(getMergedAtomicOrdering(exchange->getSuccessOrdering(), both_ways));
    }
}

bool straighten_retry_loops(Function &function) {
  bool found = false;
  for (Instruction *exchange :
       to_vector(make_pointer_range(make_filter_range(instructions(function), IsaPred<AtomicCmpXchgInst>)))) {
    for (const auto step : {merge_latch, merge_twin_phis, sum_within_loop, read_plainly, add_at_first_try})
      found |= step(cast<AtomicCmpXchgInst>(*exchange));
  }
  // Each erases only itself and an earlier one.
  for (Instruction *put : to_vector(make_filter_range(make_pointer_range(instructions(function)), is_relaxed_exchange)))
    found |= add_between_exchanges(cast<AtomicRMWInst>(*put));
  return found;
}

bool recognise_atomic_additions(Function &function) {
  bool found = false;
  for (Instruction *exchange :
       to_vector(make_pointer_range(make_filter_range(instructions(function), IsaPred<AtomicCmpXchgInst>))))
    if (const Retry retry(cast<AtomicCmpXchgInst>(*exchange)); retry.only_adds()) {
      retry.replace();
      found = true;
    }
  return found;
}

} // namespace runnel::ir
