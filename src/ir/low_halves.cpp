#include "ir/low_halves.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/DemandedBits.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace runnel::ir {
namespace {

bool is_low_mask(const Instruction &value) {
  const APInt *mask = nullptr;
  return value.getType()->isIntegerTy(64) && match(&value, m_And(m_Value(), m_APInt(mask))) &&
         mask->getActiveBits() == 32;
}

/// Whether the low half of its result comes from the low halves of its operands.
bool works_on_halves(const Instruction &value) {
  if (!value.getType()->isIntegerTy(64)) return false;
  return isa<PHINode>(value) || match(&value, m_Shl(m_Value(), m_SpecificInt_ICMP(CmpInst::ICMP_ULT, APInt(64, 32)))) ||
         value.isBitwiseLogicOp() ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, value.getOpcode());
}

SmallVector<Instruction *> find_halves(Function &function, DemandedBits &demanded) {
  SmallVector<Instruction *> halves;
  for (Instruction &value : instructions(function))
    if (works_on_halves(value) && (is_low_mask(value) || demanded.getDemandedBits(&value).getActiveBits() <= 32))
      halves.push_back(&value);
  return halves;
}

/// Flags may rest on bits that nobody wants, which are about to change.
void drop_flags_after(ArrayRef<Instruction *> halves, DemandedBits &demanded) {
  SetVector<Instruction *> changing;
  changing.insert_range(make_filter_range(halves, [](const Instruction *half) { return !is_low_mask(*half); }));
  for (size_t next = 0; next < changing.size(); ++next)
    for (User *user : changing[next]->users()) {
      auto *value = cast<Instruction>(user);
      if (!value->getType()->isIntOrIntVectorTy()) continue;
      value->dropPoisonGeneratingAnnotations();
      if (!demanded.getDemandedBits(value).isAllOnes()) changing.insert(value);
    }
}

void narrow(Instruction &wide) {
  IRBuilder<> builder(&wide);
  Type *word = builder.getInt32Ty();
  Value *half = nullptr;
  if (auto *phi = dyn_cast<PHINode>(&wide)) {
    PHINode *narrow_phi = builder.CreatePHI(word, phi->getNumIncomingValues());
    for (const Use &incoming : phi->incoming_values()) {
      BasicBlock *from = phi->getIncomingBlock(incoming);
      const int earlier = narrow_phi->getBasicBlockIndex(from);
      narrow_phi->addIncoming(earlier >= 0 ? narrow_phi->getIncomingValue(earlier)
                                           : IRBuilder<>(from->getTerminator()).CreateTrunc(incoming, word),
                              from);
    }
    builder.SetInsertPoint(phi->getParent()->getFirstInsertionPt());
    half = narrow_phi;
  } else {
    Value *left = builder.CreateTrunc(wide.getOperand(0), word), *right = builder.CreateTrunc(wide.getOperand(1), word);
    half = builder.CreateBinOp(cast<BinaryOperator>(wide).getOpcode(), left, right);
  }
  wide.replaceAllUsesWith(builder.CreateZExt(half, wide.getType()));
  wide.eraseFromParent();
}

bool restore_scale(GetElementPtrInst &address) {
  Value *index = nullptr;
  uint64_t shift = 0;
  if (!address.getSourceElementType()->isIntegerTy(8) || address.getNumIndices() != 1 ||
      !address.getOperand(1)->getType()->isIntegerTy(64) ||
      !match(address.getOperand(1), m_Shl(m_Value(index), m_ConstantInt(shift))) || shift == 0 || shift > 3 ||
      !isa<SExtInst, ZExtInst>(index) || cast<CastInst>(index)->getSrcTy()->getIntegerBitWidth() > 32)
    return false;
  Type *element = IntegerType::get(address.getContext(), 8 << shift);
  address.setSourceElementType(element);
  address.setResultElementType(element);
  address.setOperand(1, index);
  return true;
}

} // namespace

bool keep_low_halves(Function &function) {
  bool changed = any_of(instructions(function), is_low_mask);
  if (changed) {
    AssumptionCache assumptions(function);
    DominatorTree dominators(function);
    DemandedBits demanded(function, assumptions, dominators);
    const SmallVector<Instruction *> halves = find_halves(function, demanded);
    drop_flags_after(halves, demanded);
    for (Instruction *wide : halves) narrow(*wide);
  }
  for (Instruction &instruction : instructions(function))
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) changed |= restore_scale(*address);
  return changed;
}

} // namespace runnel::ir
