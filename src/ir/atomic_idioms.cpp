#include "ir/atomic_idioms.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace runnel::ir {
namespace {

Value *without_casts(Value *value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<Instruction>(value)->getOperand(0);
  return value;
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
    builder.SetCurrentDebugLocation(exchange_.getDebugLoc());
    const bool is_real = sum_->getType()->isFloatingPointTy();
    Value *amount = addend();
    if (subtracts()) amount = is_real ? builder.CreateFNeg(amount) : builder.CreateNeg(amount);
    AtomicRMWInst *old = builder.CreateAtomicRMW(is_real ? AtomicRMWInst::FAdd : AtomicRMWInst::Add,
                                                 exchange_.getPointerOperand(), amount, exchange_.getAlign(),
                                                 exchange_.getMergedOrdering(), exchange_.getSyncScopeID());
    old->copyMetadata(exchange_, {LLVMContext::MD_tbaa});
    Value *result = builder.CreateInsertValue(PoisonValue::get(exchange_.getType()),
                                              builder.CreateBitCast(old, exchange_.getCompareOperand()->getType()), 0);
    exchange_.replaceAllUsesWith(builder.CreateInsertValue(result, builder.getTrue(), 1));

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
  bool is_load_of_place(const Value *value) const {
    const auto *load = dyn_cast<LoadInst>(value);
    return load && load == expected_ && load->getPointerOperand() == exchange_.getPointerOperand() &&
           !isStrongerThanMonotonic(load->getOrdering());
  }
  bool subtracts() const { return is_contained({Instruction::Sub, Instruction::FSub}, sum_->getOpcode()); }

  Value *addend() const {
    if (sum_->getType()->isVectorTy() ||
        (!subtracts() && !is_contained({Instruction::Add, Instruction::FAdd}, sum_->getOpcode())))
      return nullptr;
    for (const unsigned side : seq(subtracts() ? 1U : 2U))
      if (without_casts(sum_->getOperand(side)) == expected_ && is_invariant(sum_->getOperand(1 - side)))
        return sum_->getOperand(1 - side);
    return nullptr;
  }

  bool expects_what_memory_holds() const {
    if (is_invariant(expected_)) return false;
    const auto *phi = dyn_cast<PHINode>(expected_);
    return phi ? is_field(phi->getIncomingValueForBlock(&block_), 0) : is_load_of_place(expected_);
  }

  /// Null unless the block is left just when the exchange succeeds.
  BasicBlock *exit() const {
    Value *condition = nullptr, *a = nullptr, *b = nullptr;
    BasicBlock *on_success = nullptr, *on_failure = nullptr;
    if (!match(block_.getTerminator(), m_Br(m_Value(condition), on_success, on_failure))) return nullptr;
    if (CmpPredicate test; match(condition, m_ICmp(test, m_Value(a), m_Value(b)))) {
      if (is_field(b, 0)) std::swap(a, b);
      if (!ICmpInst::isEquality(test) || !is_field(a, 0) || without_casts(b) != expected_) return nullptr;
      if (test == ICmpInst::ICMP_NE) std::swap(on_success, on_failure);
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

} // namespace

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
