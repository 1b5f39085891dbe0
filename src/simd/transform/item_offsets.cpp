#include "simd/transform/item_offsets.h"

#include "ir/byte_offset.h"
#include "simd/item_function.h"
#include "simd/transform/region_start.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace runnel::simd {
namespace {

unsigned bits_of(const Type *type) { return type->isPointerTy() ? 64 : type->getIntegerBitWidth(); }
bool suits(const Type *type) { return type->isIntOrPtrTy() && bits_of(type) <= 64; }

Constant *integer(Type *type, int64_t value) {
  return ConstantInt::get(type, APInt(bits_of(type), value, true, /*implicitTrunc=*/true));
}

void inherit(ItemOffsets &result, const ItemOffsets &source) {
  result.conditions.insert_range(source.conditions);
  result.is_known_at_start &= source.is_known_at_start;
}

} // namespace

/// For one instruction, whose operands all have offsets.
class OffsetRules {
public:
  using Result = std::optional<ItemOffsets>;

  OffsetRules(ItemOffsetAnalysis &analysis, Instruction &instruction, SmallVector<const ItemOffsets *> operands)
      : analysis_(analysis), instruction_(instruction), operands_(std::move(operands)), builder_(&instruction) {
    result_.offsets.resize(analysis.items_);
    for (const ItemOffsets *operand : operands_) inherit(result_, *operand);
  }

  Result apply() {
    if (none_of(operands_, std::mem_fn(&ItemOffsets::shared))) return of_constants();
    const unsigned opcode = instruction_.getOpcode();
    const APInt *constant = nullptr;
    if (match(&instruction_, m_AddLike(m_Value(), m_Value())) || opcode == Instruction::Sub)
      return add(0, 1), add(1, opcode == Instruction::Sub ? -1 : 1), result_;
    if (match(&instruction_, m_Mul(m_Value(), m_APInt(constant)))) return add(0, constant->getSExtValue()), result_;
    if (match(&instruction_, m_Shl(m_Value(), m_APInt(constant))) && constant->ult(constant->getBitWidth()))
      return add(0, uint64_t{1} << constant->getZExtValue()), result_;
    if (isa<TruncInst, FreezeInst, AddrSpaceCastInst>(instruction_))
      return shifted(0, copy_with([&](unsigned index) { return operands_[index]->shared; }), 0);
    if (auto *address = dyn_cast<GetElementPtrInst>(&instruction_)) return of_address(*address);
    if (all_of(seq(operands_.size()), [&](unsigned index) { return span(index) == 0; })) {
      result_.shared = copy_with([&](unsigned index) { return lowest(index); });
      return result_;
    }
    if (!result_.is_known_at_start) return std::nullopt;
    if (isa<SelectInst>(instruction_)) return of_choice();
    const unsigned varying = span(0) == 0;
    const uint64_t widest = uint64_t{1} << std::min(bits_of(type(varying)) - 1, 30U);
    if (span(varying) >= widest || (operands_.size() > 1 && span(1 - varying) != 0)) return std::nullopt;
    return isa<ICmpInst>(instruction_) ? of_comparison(varying) : of_clamp(varying);
  }

private:
  Type *type(unsigned index) const { return instruction_.getOperand(index)->getType(); }
  std::pair<int64_t, int64_t> extremes(unsigned index) const {
    return analysis_.extremes(*operands_[index], instruction_.getParent());
  }
  uint64_t span(unsigned index) const {
    const auto [least, greatest] = extremes(index);
    return static_cast<uint64_t>(greatest) - static_cast<uint64_t>(least);
  }
  Value *lowest(unsigned index) {
    return analysis_.at(builder_, *operands_[index], type(index), extremes(index).first);
  }
  Value *highest(unsigned index) {
    return analysis_.at(builder_, *operands_[index], type(index), extremes(index).second);
  }

  Value *copy_with(function_ref<Value *(unsigned)> operand) {
    Instruction *copy = instruction_.clone();
    for (unsigned index = 0; index < operands_.size(); ++index) copy->setOperand(index, operand(index));
    copy->dropPoisonGeneratingAnnotations();
    copy->dropUBImplyingAttrsAndMetadata();
    return builder_.Insert(copy);
  }

  void add_offsets(const ItemOffsets &term, uint64_t factor, uint64_t constant) {
    for (auto [sum, offset] : zip(result_.offsets, term.offsets))
      sum = SignExtend64(sum + offset * factor + constant, bits_of(instruction_.getType()));
  }

  Value *scaled(Value *value, uint64_t factor) {
    return factor == 1 ? value : builder_.CreateMul(value, integer(value->getType(), static_cast<int64_t>(factor)));
  }

  void add(unsigned index, uint64_t factor) {
    add_offsets(*operands_[index], factor, 0);
    if (Value *shared = operands_[index]->shared)
      result_.shared =
          result_.shared ? builder_.CreateAdd(result_.shared, scaled(shared, factor)) : scaled(shared, factor);
  }

  /// With an operand's offsets, measured from `origin`.
  Result shifted(unsigned index, Value *shared, int64_t origin) {
    result_.shared = shared;
    add_offsets(*operands_[index], 1, -static_cast<uint64_t>(origin));
    return result_;
  }

  Result of_constants() {
    SmallVector<Constant *> constants(instruction_.getNumOperands());
    if (const auto *call = dyn_cast<CallInst>(&instruction_)) constants.back() = call->getCalledFunction();
    for (const unsigned item : analysis_.visitors(instruction_.getParent()).items.set_bits()) {
      for (const auto [index, operand] : enumerate(operands_))
        constants[index] = integer(type(index), operand->offsets[item]);
      const auto *value = dyn_cast_or_null<ConstantInt>(
          ConstantFoldInstOperands(&instruction_, constants, instruction_.getDataLayout()));
      if (!value) return std::nullopt;
      result_.offsets[item] = value->getSExtValue();
    }
    return result_;
  }

  Result of_address(GetElementPtrInst &address) {
    ir::ByteOffset offset;
    if (!offset.add(address)) return std::nullopt;
    shifted(0, operands_[0]->shared, -offset.constant.getSExtValue());
    for (const auto &[index, scale] : offset.variables) {
      if (!index->getType()->isIntegerTy(64)) return std::nullopt;
      const ItemOffsets &term = *analysis_.of(index);
      add_offsets(term, scale.getZExtValue(), 0);
      if (term.shared)
        result_.shared = builder_.CreatePtrAdd(result_.shared, scaled(term.shared, scale.getZExtValue()));
    }
    return result_;
  }

  /// Away from the edges, the side that rises with the ids is taken: not a limit, nor a reflection.
  Result of_choice() {
    if (span(0) != 0) return std::nullopt;
    Value *condition = lowest(0);
    if (operands_[1]->offsets == operands_[2]->offsets && operands_[1]->shared && operands_[2]->shared)
      return shifted(1, builder_.CreateSelect(condition, operands_[1]->shared, operands_[2]->shared), 0);
    const BitVector &items = analysis_.visitors(instruction_.getParent()).items;
    const auto merit = [&](unsigned side) {
      const std::vector<int64_t> &offsets = operands_[side]->offsets;
      return std::pair(span(side) != 0, offsets[items.find_last()] > offsets[items.find_first()]);
    };
    if (merit(1) == merit(2) || instruction_.getType()->isIntegerTy(1)) return std::nullopt;
    const unsigned side = merit(1) > merit(2) ? 1 : 2;
    result_.conditions.insert(side == 1 ? condition : builder_.CreateNot(condition));
    return shifted(side, operands_[side]->shared, 0);
  }

  /// The instruction at both ends of an operand's range, which must not wrap between them.
  std::pair<Value *, Value *> at_ends(unsigned varying, bool is_signed) {
    Value *low = lowest(varying), *high = highest(varying);
    result_.conditions.insert(is_signed ? builder_.CreateICmpSLE(low, high) : builder_.CreateICmpULE(low, high));
    const auto with = [&](Value *end) {
      return copy_with([&](unsigned index) { return index == varying ? end : lowest(index); });
    };
    return {with(low), with(high)};
  }

  Result of_comparison(unsigned varying) {
    const auto &compare = cast<ICmpInst>(instruction_);
    // One such as `id < stride` divides most groups.
    if (!operands_[varying]->shared || type(0)->isPointerTy()) return std::nullopt;
    if (compare.isEquality()) {
      Value *distance = builder_.CreateSub(lowest(1 - varying), lowest(varying));
      result_.conditions.insert(builder_.CreateICmpUGT(distance, ConstantInt::get(type(0), span(varying))));
      result_.shared = builder_.getInt1(compare.getPredicate() == CmpInst::ICMP_NE);
      return result_;
    }
    const auto [low, high] = at_ends(varying, compare.isSigned());
    result_.conditions.insert(builder_.CreateICmpEQ(low, high));
    result_.shared = low;
    return result_;
  }

  /// Whether it keeps the distances within nearly all groups, and if not, rises by less from end to end.
  bool is_clamp(unsigned varying) const {
    constexpr uint64_t groups_per_period = 8;
    const APInt *constant = nullptr;
    if (isa<SExtInst, ZExtInst, MinMaxIntrinsic>(instruction_)) return true;
    if (varying != 0) return false;
    if (match(&instruction_, m_And(m_Value(), m_LowBitMask(constant))) ||
        match(&instruction_, m_IRem(m_Value(), m_StrictlyPositive(constant))))
      return constant->uge(span(0) * groups_per_period);
    return match(&instruction_, m_Intrinsic<Intrinsic::abs>(m_Value(), m_Zero())) ||
           match(&instruction_, m_Intrinsic<Intrinsic::usub_sat>());
  }

  Result of_clamp(unsigned varying) {
    if (!is_clamp(varying)) return std::nullopt;
    const auto *limit = dyn_cast<MinMaxIntrinsic>(&instruction_);
    const bool is_signed = limit ? limit->isSigned()
                                 : isa<SExtInst>(instruction_) || instruction_.getOpcode() == Instruction::SRem ||
                                       match(&instruction_, m_Intrinsic<Intrinsic::abs>());
    const auto [low, high] = at_ends(varying, is_signed);
    if (!isa<CastInst>(instruction_))
      result_.conditions.insert(
          builder_.CreateICmpEQ(builder_.CreateSub(high, low), ConstantInt::get(low->getType(), span(varying))));
    return shifted(varying, low, extremes(varying).first);
  }

  ItemOffsetAnalysis &analysis_;
  Instruction &instruction_;
  SmallVector<const ItemOffsets *> operands_;
  IRBuilder<> builder_;
  ItemOffsets result_;
};

ItemOffsetAnalysis::ItemOffsetAnalysis(const ShapeAnalysis &group)
    : group_(group), items_(product_of(group.options().local_size)), known_at_start_(known_at_start(group.order())) {
  const BlockOrder &order = group.order();
  Function &region = *order[0]->getParent();
  for (size_t item = 0; item < items_; ++item)
    for (const auto [which, id] : ids_of_item(item, group.options().local_size))
      values_[param(region, which)].offsets.push_back(static_cast<int64_t>(id));

  for (BasicBlock *block : order.blocks()) {
    Visitors visitors = block->isEntryBlock() ? Visitors{BitVector(items_, true)} : find_visitors(*block);
    if (visitors_.insert({block, std::move(visitors)}).first->second.items.none()) continue;
    for (Instruction &instruction : *block) {
      const bool computes =
          isa<BinaryOperator, CastInst, ICmpInst, SelectInst, GetElementPtrInst, FreezeInst, IntrinsicInst>(
              instruction);
      if (!computes || !suits(instruction.getType()) || group.is_uniform(&instruction) ||
          instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction))
        continue;
      const auto sources = isa<CallInst>(instruction) ? cast<CallInst>(instruction).args() : instruction.operands();
      const auto operands = to_vector(map_range(sources, [&](Value *operand) { return of(operand); }));
      if (is_contained(operands, nullptr)) continue;
      if (std::optional<ItemOffsets> result = OffsetRules(*this, instruction, operands).apply())
        values_[&instruction] = std::move(*result);
    }
  }
}

const ItemOffsets *ItemOffsetAnalysis::of(Value *value) {
  if (const auto found = values_.find(value); found != values_.end()) return &found->second;
  if (!suits(value->getType()) || !group_.is_uniform(value) || isa<UndefValue>(value)) return nullptr;
  const auto *constant = dyn_cast<ConstantInt>(value);
  return &(values_[value] = {.shared = constant ? nullptr : value,
                             .offsets = std::vector<int64_t>(items_, constant ? constant->getSExtValue() : 0),
                             .is_known_at_start = !isa<Instruction>(value) || known_at_start_.contains(value)});
}

std::pair<int64_t, int64_t> ItemOffsetAnalysis::extremes(const ItemOffsets &value, const BasicBlock *block) const {
  int64_t least = INT64_MAX, greatest = INT64_MIN;
  for (const unsigned item : visitors(block).items.set_bits()) {
    least = std::min(least, value.offsets[item]);
    greatest = std::max(greatest, value.offsets[item]);
  }
  return {least, greatest};
}

Value *ItemOffsetAnalysis::at(IRBuilder<> &builder, const ItemOffsets &value, Type *type, int64_t offset) {
  if (!value.shared) return integer(type, offset);
  if (offset == 0) return value.shared;
  return type->isPointerTy() ? builder.CreatePtrAdd(value.shared, builder.getInt64(offset))
                             : builder.CreateAdd(value.shared, integer(type, offset));
}

Visitors ItemOffsetAnalysis::find_visitors(const BasicBlock &block) {
  const BlockOrder &order = group_.order();
  const BasicBlock *dominator = order.dominators()[&block]->getIDom()->getBlock();
  Visitors visitors = visitors_.at(dominator);
  const auto mask_of = [&](const BasicBlock *which) { return group_.plan().mask_owner(order.index(which)); };
  const Loop *around = order.loops().getLoopFor(dominator);
  const auto *branch = cast<BranchInst>(dominator->getTerminator());
  if (block.getSinglePredecessor() && branch->isConditional())
    narrow(visitors, branch->getCondition(), branch->getSuccessor(0) == &block);
  else
    visitors.come_together &= mask_of(&block) == mask_of(dominator) && (!around || around->contains(&block));
  return visitors;
}

void ItemOffsetAnalysis::narrow(Visitors &visitors, Value *condition, bool outcome) {
  Value *first = nullptr, *second = nullptr;
  const ItemOffsets *known = of(condition);
  if (known && !known->shared) {
    for (size_t item = 0; item < items_; ++item)
      if ((known->offsets[item] != 0) != outcome) visitors.items.reset(item);
  } else if (outcome ? match(condition, m_LogicalAnd(m_Value(first), m_Value(second)))
                     : match(condition, m_LogicalOr(m_Value(first), m_Value(second)))) {
    narrow(visitors, first, outcome);
    narrow(visitors, second, outcome);
  } else {
    visitors.come_together &= known && all_equal(known->offsets);
  }
}

} // namespace runnel::simd
