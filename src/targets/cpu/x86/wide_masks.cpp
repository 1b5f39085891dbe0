#include "targets/cpu/x86/wide_masks.h"

#include "targets/cpu/host_target.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace PatternMatch;

namespace runnel::cpu {
namespace {

bool is_mask(const Value *value) {
  const auto *type = dyn_cast<FixedVectorType>(value->getType());
  return type && type->getElementType()->isIntegerTy(1) &&
         type->getNumElements() * 4 <= HostTarget::get().simd.vector_bytes;
}

/// Whether it makes a mask of other masks, lane by lane.
bool combines_masks(const Value *value) {
  return is_mask(value) &&
         (isa<PHINode, FreezeInst, SelectInst>(value) || match(value, m_BitwiseLogic(m_Value(), m_Value())));
}

/// Whether the instruction set has only the opposite comparison.
bool is_made_inverted(const Value *mask) {
  const auto *compare = dyn_cast<ICmpInst>(mask);
  if (!compare) return false;
  // Unsigned words are compared through their maximum.
  const bool by_maximum = compare->isUnsigned() && compare->getOperand(0)->getType()->getScalarSizeInBits() <= 32;
  return compare->isEquality() ? compare->getPredicate() == CmpInst::ICMP_NE
                               : compare->isStrictPredicate() == by_maximum;
}

class MaskWidener {
public:
  explicit MaskWidener(Function &function) : function_(function), builder_(function.getContext()) {
    for (BasicBlock *block : ReversePostOrderTraversal(&function))
      for (Instruction &step : *block)
        if (is_mask(&step)) masks_.push_back(&step), webs_.insert(&step);
    for (Instruction *mask : masks_)
      if (combines_masks(mask))
        for (Value *input : mask->operands())
          if (is_mask(input) && !isa<Constant>(input)) webs_.unionSets(mask, input);
    for (const Instruction *mask : masks_) vote(*mask);
  }

  void run() {
    const auto combining = to_vector(make_filter_range(masks_, combines_masks));
    for (Instruction *mask : combining) {
      Value *wide = combine(*mask);
      wide_forms_[mask] = wide;
    }
    for (Instruction *mask : combining)
      if (const auto *phi = dyn_cast<PHINode>(mask))
        for (const auto [input, from] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(wide_forms_.at(phi))->addIncoming(wide_form(input, type_of(*phi)), from);
    for (Instruction *mask : masks_)
      for (Use *use : to_vector(make_pointer_range(mask->uses()))) serve(*use);
    for (Instruction *mask : combining) mask->dropAllReferences();
    for (Instruction *mask : combining) mask->eraseFromParent();
  }

private:
  /// Each comparison and blend of another width costs some shuffles.
  void vote(const Instruction &mask) {
    int &long_votes = long_votes_[webs_.getLeaderValue(&mask)];
    const auto count = [&](const Type *type) {
      const unsigned bits = type->getScalarSizeInBits(); // 0 for addresses, which mostly only a rare path blends.
      if (bits > 1) long_votes += bits == 64 ? 1 : -1;
    };
    if (isa<CmpInst>(mask)) count(mask.getOperand(0)->getType());
    for (const User *user : mask.users())
      if (user->getType()->isVectorTy()) count(user->getType());
  }

  Type *type_of(const Value &mask) const {
    return mask.getType()->getWithNewBitWidth(long_votes_.lookup(webs_.getLeaderValue(&mask)) > 0 ? 64 : 32);
  }

  Value *wide_form(Value *mask, Type *type) {
    if (isa<Constant>(mask)) return builder_.CreateSExt(mask, type);
    Value *&wide = wide_forms_[mask];
    if (wide) return wide;
    IRBuilder<> builder(function_.getContext());
    if (auto *source = dyn_cast<Instruction>(mask))
      builder.SetInsertPoint(source->getNextNode());
    else
      builder.SetInsertPointPastAllocas(&function_);
    // The fence costs nothing, and hides where the lanes came from. LLVM would narrow them again.
    Type *real = type->getWithNewType(type->getScalarSizeInBits() == 64 ? builder.getDoubleTy() : builder.getFloatTy());
    Value *lanes = builder.CreateSExt(mask, type);
    extensions_.insert(lanes);
    // Outside the fence, an inversion can become part of what uses it.
    const auto invert = [&](Value *bits) { return is_made_inverted(mask) ? builder.CreateNot(bits) : bits; };
    lanes = builder.CreateArithmeticFence(builder.CreateBitCast(invert(lanes), real), real);
    return wide = invert(builder.CreateBitCast(lanes, type));
  }

  Value *combine(Instruction &mask) {
    Type *type = type_of(mask);
    const auto input = [&](unsigned index) { return wide_form(mask.getOperand(index), type); };
    builder_.SetInsertPoint(&mask);
    if (isa<PHINode>(mask)) return builder_.CreatePHI(type, mask.getNumOperands());
    if (isa<FreezeInst>(mask)) return builder_.CreateFreeze(input(0));
    if (!isa<SelectInst>(mask)) {
      Value *left = input(0);
      return builder_.CreateBinOp(cast<BinaryOperator>(mask).getOpcode(), left, input(1));
    }
    Value *chosen = input(1), *other = input(2);
    if (!is_mask(mask.getOperand(0))) return builder_.CreateSelect(mask.getOperand(0), chosen, other);
    // A select passes on no poison from the side that it leaves.
    Value *condition = input(0);
    if (match(other, m_Zero())) return builder_.CreateAnd(condition, builder_.CreateFreeze(chosen));
    if (match(chosen, m_AllOnes())) return builder_.CreateOr(condition, builder_.CreateFreeze(other));
    return builder_.CreateSelect(builder_.CreateIsNeg(condition), chosen, other);
  }

  void serve(Use &use) {
    auto &mask = cast<Instruction>(*use), &user = cast<Instruction>(*use.getUser());
    if (combines_masks(&user) || extensions_.contains(&user) ||
        (!combines_masks(&mask) && user.getParent() == mask.getParent()))
      return;
    Value *wide = wide_form(&mask, type_of(mask));
    builder_.SetInsertPoint(&user);
    if (isa<SExtInst, ZExtInst>(user) && user.getType() == wide->getType())
      user.replaceAllUsesWith(isa<SExtInst>(user) ? wide : builder_.CreateNeg(wide));
    if (const Type *served = user.getType(); served->isVectorTy() && served->getScalarSizeInBits() == 32)
      wide = builder_.CreateTrunc(wide, wide->getType()->getWithNewBitWidth(32));
    use.set(builder_.CreateIsNeg(wide));
  }

  Function &function_;
  IRBuilder<> builder_;
  SmallVector<Instruction *> masks_;
  EquivalenceClasses<const Value *> webs_; ///< Masks that are combined have one width.
  DenseMap<const Value *, int> long_votes_;
  DenseMap<const Value *, Value *> wide_forms_;
  DenseSet<const Value *> extensions_;
};

} // namespace

void widen_masks(Function &function) {
  EliminateUnreachableBlocks(function);
  MaskWidener(function).run();
}

} // namespace runnel::cpu
