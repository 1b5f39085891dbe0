#include "targets/cpu/aarch64/word_masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::cpu {
namespace {

/// Whether it makes a mask of other masks.
bool is_logic(const Instruction &mask) { return mask.isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(mask); }

class WordMasks {
public:
  explicit WordMasks(Function &function)
      : function_(function), builder_(function.getContext()), words_(FixedVectorType::get(builder_.getInt32Ty(), 4)),
        mask_(FixedVectorType::get(builder_.getInt1Ty(), 4)) {}

  void run() {
    SmallVector<Instruction *> masks;
    for (BasicBlock *block : ReversePostOrderTraversal(&function_))
      for (Instruction &instruction : *block)
        if (instruction.getType() == mask_) masks.push_back(&instruction);

    SmallVector<Use *> uses;
    for (Instruction *mask : masks)
      for (Use &use : mask->uses()) {
        const auto *user = cast<Instruction>(use.getUser());
        // A comparison beside its select may yet become a minimum, or the like.
        const bool is_direct = !is_logic(*mask) && user->getParent() == mask->getParent();
        if (!is_direct && !(user->getType() == mask_ && is_logic(*user))) uses.push_back(&use);
      }

    erase_if(masks, [](const Instruction *mask) { return !is_logic(*mask); });
    for (Instruction *mask : masks) {
      Value *wide = logic_in_words(*mask);
      wide_[mask] = wide;
    }
    for (Instruction *mask : masks)
      if (auto *phi = dyn_cast<PHINode>(mask))
        for (const Use &incoming : phi->incoming_values()) {
          Value *wide = in_words(incoming);
          cast<PHINode>(wide_[phi])->addIncoming(wide, phi->getIncomingBlock(incoming));
        }
    for (Use *use : uses) take_words(*use);
    for (Instruction *mask : masks) mask->replaceAllUsesWith(PoisonValue::get(mask_));
    for (Instruction *mask : masks) mask->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(replaced_);
  }

private:
  Value *in_words(Value *mask) {
    Value *&wide = wide_[mask];
    if (wide) return wide;
    const IRBuilder<>::InsertPointGuard guard(builder_);
    if (auto *known = dyn_cast<Constant>(mask))
      return wide = builder_.CreateSExt(Constant::replaceUndefsWith(known, builder_.getFalse()), words_);
    if (auto *source = dyn_cast<Instruction>(mask))
      builder_.SetInsertPoint(source->getNextNode());
    else
      builder_.SetInsertPointPastAllocas(&function_);
    // Without the fence, which costs no instruction, LLVM would narrow the logic again.
    Type *reals = FixedVectorType::get(builder_.getFloatTy(), 4);
    Value *bits = builder_.CreateBitCast(builder_.CreateSExt(mask, words_), reals);
    return wide = builder_.CreateBitCast(builder_.CreateArithmeticFence(bits, reals), words_);
  }

  Value *blend(Value *mask, Value *on, Value *off) {
    // A select stops the poison of the side that it does not take, and logic would not.
    const auto bits = [&](Value *side) { return builder_.CreateBitCast(builder_.CreateFreeze(side), words_); };
    Value *taken = builder_.CreateAnd(mask, bits(on)), *others = builder_.CreateNot(mask);
    return builder_.CreateBitCast(builder_.CreateOr(taken, builder_.CreateAnd(others, bits(off))), on->getType());
  }

  Value *logic_in_words(Instruction &mask) {
    builder_.SetInsertPoint(&mask);
    if (isa<PHINode>(mask)) return builder_.CreatePHI(words_, mask.getNumOperands());
    if (isa<FreezeInst>(mask)) return in_words(mask.getOperand(0));
    Value *second = in_words(mask.getOperand(1));
    if (auto *logic = dyn_cast<BinaryOperator>(&mask))
      return builder_.CreateBinOp(logic->getOpcode(), in_words(mask.getOperand(0)), second);
    Value *condition = mask.getOperand(0), *third = in_words(mask.getOperand(2));
    return condition->getType() == mask_ ? blend(in_words(condition), second, third)
                                         : builder_.CreateSelect(condition, second, third);
  }

  void replace(Instruction &old, Value *value) {
    old.replaceAllUsesWith(value);
    replaced_.emplace_back(&old);
  }

  /// Tests for any lane, and for all.
  void test_words(Instruction &bits, Value *wide) {
    for (User *user : bits.users()) {
      auto *test = dyn_cast<ICmpInst>(user);
      if (!test || !test->isEquality() || !match(test->getOperand(1), m_CombineOr(m_Zero(), m_AllOnes()))) continue;
      const bool is_for_none = match(test->getOperand(1), m_Zero());
      Value *extreme = is_for_none ? builder_.CreateIntMaxReduce(wide) : builder_.CreateIntMinReduce(wide);
      replace(*test, builder_.CreateICmp(is_for_none ? test->getPredicate() : test->getInversePredicate(), extreme,
                                         builder_.getInt32(0)));
    }
  }

  void take_words(Use &use) {
    auto &user = *cast<Instruction>(use.getUser());
    Value *wide = in_words(use);
    builder_.SetInsertPoint(&user);
    use.set(builder_.CreateIsNeg(wide));
    if (isa<SelectInst>(user) && user.getType()->getScalarSizeInBits() == 32)
      replace(user, blend(wide, user.getOperand(1), user.getOperand(2)));
    else if (isa<SExtInst>(user))
      replace(user, builder_.CreateSExtOrTrunc(wide, user.getType()));
    else if (isa<ZExtInst>(user))
      replace(user, builder_.CreateZExtOrTrunc(builder_.CreateLShr(wide, 31), user.getType()));
    else if (isa<BitCastInst>(user) && user.getType()->isIntegerTy())
      test_words(user, wide);
  }

  Function &function_;
  IRBuilder<> builder_;
  Type *words_, *mask_;
  DenseMap<Value *, Value *> wide_;
  SmallVector<WeakTrackingVH> replaced_;
};

} // namespace

void keep_masks_in_words(Function &function) {
  removeUnreachableBlocks(function);
  WordMasks(function).run();
}

} // namespace runnel::cpu
