#include "simd/transform/interior.h"

#include "simd/analysis/access_groups.h"
#include "simd/analysis/shape_rules.h"
#include "simd/item_function.h"
#include "simd/transform/region_start.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Whether it starts again so soon that many tiles would fail the test.
bool has_short_period(const Instruction &value) {
  constexpr uint64_t shortest_row = 128;
  if (!isa<BinaryOperator>(value) || keeps_strides(value)) return false;
  const auto *constant = dyn_cast<ConstantInt>(value.getOperand(1));
  if (!constant) return !value.isIntDivRem();
  if (value.isShift()) return constant->getValue().ult(Log2_64(shortest_row));
  return value.isIntDivRem()
             ? constant->getValue().ult(shortest_row)
             : value.getOpcode() != Instruction::And || constant->getValue().countr_one() < Log2_64(shortest_row);
}

class Search {
public:
  Search(const BlockOrder &order, const Options &options)
      : shapes_(order, options, {.lanes = options.target.word_lanes()}, false), known_(known_at_start(order)) {}

  SmallVector<Instruction *> run() {
    SetVector<Instruction *> all;
    for (BasicBlock *block : shapes_.order().blocks())
      for (Instruction &access : *block) {
        SetVector<Instruction *> own;
        if (is_plain_access(access) && collect(getLoadStorePointerOperand(&access), own)) all.insert_range(own);
      }
    return to_vector(all);
  }

private:
  bool is_likely(const Value *value) const { return shapes_.shape(value).kind == Shape::Likely; }

  /// Returns whether those that it finds would settle the value's stride.
  bool collect(Value *address, SetVector<Instruction *> &found) const {
    SetVector<Value *> reached;
    reached.insert(address);
    for (size_t next = 0; next < reached.size(); ++next) {
      if (!is_likely(reached[next])) continue;
      auto *value = dyn_cast<Instruction>(reached[next]);
      if (!value) return false;
      if (keeps_strides(*value))
        reached.insert_range(value->operands());
      else if (value->getType()->isIntegerTy() && known_.contains(value) && seldom_breaks(*value))
        found.insert(value);
      else
        return false;
    }
    return true;
  }

  bool seldom_breaks(const Instruction &index) const {
    SetVector<const Instruction *> reached;
    reached.insert(&index);
    for (size_t next = 0; next < reached.size(); ++next) {
      if (has_short_period(*reached[next])) return false;
      for (const Value *operand : reached[next]->operands())
        if (isa<Instruction>(operand) && is_likely(operand)) reached.insert(cast<Instruction>(operand));
    }
    return true;
  }

  const ShapeAnalysis shapes_;
  const DenseSet<const Value *> known_;
};

} // namespace

SmallVector<Instruction *> indices_with_edges(const BlockOrder &order, const Options &options) {
  return Search(order, options).run();
}

void require_interior(ArrayRef<Instruction *> indices, ArrayRef<std::pair<ICmpInst *, bool>> outcomes,
                      BasicBlock &general) {
  Function &region = *general.getParent();
  BasicBlock &rest = region.getEntryBlock();
  IRBuilder<> builder(BasicBlock::Create(region.getContext(), "interior", &region, &rest));
  DenseMap<const Value *, Value *> copies;
  SmallVector<Value *> holds, strided;
  for (Instruction *index : indices) {
    Value *copy = builder.CreateFreeze(copy_at(builder, index, copies));
    strided.push_back(builder.CreateCall(declare_stride(*region.getParent(), index->getType()), copy));
    holds.push_back(builder.CreateICmpEQ(copy, strided.back()));
  }
  for (const auto &[test, outcome] : outcomes)
    holds.push_back(
        builder.CreateICmpEQ(builder.CreateFreeze(copy_at(builder, test, copies)), builder.getInt1(outcome)));
  for (const auto &[test, outcome] : outcomes) test->replaceAllUsesWith(builder.getInt1(outcome));
  for (const auto [index, exact] : zip(indices, strided)) index->replaceAllUsesWith(exact);
  builder.CreateCondBr(builder.CreateCall(declare_all(*region.getParent()), builder.CreateAnd(holds)), &rest, &general,
                       MDBuilder(region.getContext()).createLikelyBranchWeights());
}

bool rests_on_interior(const Value &address) {
  SetVector<const Value *> reached;
  reached.insert(&address);
  for (size_t next = 0; next < reached.size(); ++next)
    if (const auto *value = dyn_cast<Instruction>(reached[next])) {
      if (primitive_of(*value) == Primitive::Stride) return true;
      if (keeps_strides(*value)) reached.insert_range(value->operands());
    }
  return false;
}

} // namespace runnel::simd
