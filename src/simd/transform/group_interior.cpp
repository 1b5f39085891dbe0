#include "simd/transform/group_interior.h"

#include "simd/analysis/access_groups.h"
#include "simd/analysis/address_form.h"
#include "simd/analysis/listed_offsets.h"
#include "simd/item_function.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/fill_loops.h"
#include "simd/transform/item_offsets.h"
#include "simd/transform/region_start.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

class Rewriter {
public:
  Rewriter(Function &region, const Options &options)
      : region_(region), options_(options), order_(region), group_(order_, options),
        lanes_(order_, options, {.lanes = options.target.word_lanes()}, false) {}

  /// What the region then relies on, or nothing if no address has been settled.
  std::optional<SmallVector<Value *>> run() {
    SmallVector<Instruction *> accesses, tests;
    for (BasicBlock *block : order_.blocks())
      for (Instruction &instruction : *block) {
        if (isa<ICmpInst>(instruction) && !group_.is_uniform(&instruction)) tests.push_back(&instruction);
        if (is_plain_access(instruction) && !lanes_.shape(getLoadStorePointerOperand(&instruction)).is_strided())
          accesses.push_back(&instruction);
      }
    if (accesses.empty()) return std::nullopt;
    ItemOffsetAnalysis analysis(group_);
    if (count_if(accesses, [&](Instruction *access) { return settle(*access, analysis); }) == 0) return std::nullopt;
    for (Instruction *test : tests) {
      const ItemOffsets *known = analysis.of(test);
      if (!known) continue;
      // Also where it only decided who comes to a block.
      conditions_.insert_range(known->conditions);
      if (known->shared) test->replaceAllUsesWith(known->shared);
    }
    for (BasicBlock *block : order_.blocks())
      if (auto *branch = dyn_cast<BranchInst>(block->getTerminator()); branch && branch->isConditional())
        rely_on_parts(branch->getCondition(), analysis);
    return conditions_.takeVector();
  }

private:
  /// Accesses at constant distances keep one address, so that they can be grouped.
  struct Family {
    const BasicBlock *block;
    AddressForm form;
    Value *address;
  };

  void rely_on_parts(Value *condition, ItemOffsetAnalysis &analysis) {
    if (const ItemOffsets *known = analysis.of(condition))
      conditions_.insert_range(known->conditions);
    else if (auto *logic = dyn_cast<Instruction>(condition);
             isa_and_nonnull<SelectInst, BinaryOperator>(logic) && logic->getType()->isIntegerTy(1))
      for (Value *operand : logic->operands()) rely_on_parts(operand, analysis);
  }

  bool settle(Instruction &access, ItemOffsetAnalysis &analysis) {
    Use &pointer = access.getOperandUse(isa<StoreInst>(access));
    const ItemOffsets *known = analysis.of(pointer);
    const Visitors &visitors = analysis.visitors(access.getParent());
    if (!known || visitors.items.none()) return false;
    IRBuilder<> builder(&access);
    const AddressForm form(pointer, options_.small_objects);
    for (const Family &family : families_)
      if (const auto distance = static_cast<int64_t>(form.constant - family.form.constant);
          family.block == access.getParent() && family.form.terms == form.terms && isInt<16>(distance)) {
        pointer = builder.CreatePtrAdd(family.address, builder.getInt64(distance));
        return true;
      }
    const auto [least, greatest] = analysis.extremes(*known, access.getParent());
    if (!isInt<32>(least) || !isInt<32>(greatest) || !isInt<30>(greatest - least)) return false;
    Value *address = affine_address(builder, *known, visitors.items);
    if (!address && visitors.come_together) {
      ListedOffsets offsets(known->offsets.size());
      for (const unsigned item : visitors.items.set_bits()) offsets[item] = known->offsets[item] - least;
      address = builder.CreatePtrAdd(analysis.at(builder, *known, pointer->getType(), least),
                                     emit_listed_offset(builder, offsets));
    }
    if (!address) return false;
    families_.push_back({access.getParent(), form, address});
    conditions_.insert_range(known->conditions);
    pointer = address;
    return true;
  }

  /// Null unless the offsets grow evenly with each id.
  Value *affine_address(IRBuilder<> &builder, const ItemOffsets &known, const BitVector &items) const {
    const auto &size = options_.local_size;
    const std::array<uint64_t, 3> steps{1, size[0], size[0] * size[1]};
    const auto id = [&](uint64_t item, unsigned d) { return static_cast<int64_t>(item / steps[d] % size[d]); };
    const unsigned first = items.find_first();
    std::array<int64_t, 3> strides{};
    for (unsigned d = 0; d < 3; ++d)
      if (static_cast<uint64_t>(id(first, d)) + 1 < size[d] && items[first + steps[d]])
        strides[d] = known.offsets[first + steps[d]] - known.offsets[first];
    const auto origin = [&](unsigned item) {
      return known.offsets[item] - id(item, 0) * strides[0] - id(item, 1) * strides[1] - id(item, 2) * strides[2];
    };
    if (any_of(items.set_bits(), [&](unsigned item) { return origin(item) != origin(first); })) return nullptr;

    Value *address = ItemOffsetAnalysis::at(builder, known, known.shared->getType(), origin(first));
    const auto add = [&](Param which, int64_t stride) {
      Value *wide = builder.CreateZExt(param(region_, which), builder.getInt64Ty());
      if (stride) address = builder.CreatePtrAdd(address, builder.CreateMul(wide, builder.getInt64(stride)));
    };
    const auto runs_on = [&](unsigned d) {
      return size[d] == 1 || strides[d] == strides[0] * static_cast<int64_t>(steps[d]);
    };
    if (runs_on(1) && runs_on(2)) return add(Param::Linear, strides[0]), address;
    for (const unsigned d : {2, 1, 0}) add(id_param(d), strides[d]);
    return address;
  }

  Function &region_;
  const Options &options_;
  const BlockOrder order_;
  const ShapeAnalysis group_, lanes_;
  std::vector<Family> families_;
  SetVector<Value *, SmallVector<Value *>> conditions_;
};

Function *test_of(Function &region, ArrayRef<Value *> conditions) {
  Type *flag = Type::getInt1Ty(region.getContext());
  Function *test = Function::Create(FunctionType::get(flag, region.getFunctionType()->params(), false),
                                    Function::InternalLinkage, region.getName() + ".test", region.getParent());
  DenseMap<const Value *, Value *> copies;
  for (auto [own, other] : zip(test->args(), region.args())) copies[&other] = &own;
  IRBuilder<> builder(BasicBlock::Create(region.getContext(), "entry", test));
  Value *all = builder.getTrue();
  for (Value *condition : conditions)
    all = builder.CreateAnd(builder.CreateFreeze(copy_at(builder, condition, copies)), all);
  builder.CreateRet(all);
  return test;
}

} // namespace

std::optional<Region::Interior> find_interior(Function &region, const Options &options, ir::PassRunner &passes) {
  const uint64_t items = product_of(options.local_size), most_steps = options.target.costs.limits.interior_steps;
  if (items == 0 || options.sub_group_size || options.is_bundle || region.getInstructionCount() > most_steps / items)
    return std::nullopt;
  ValueToValueMapTy copies;
  Function &copy = *CloneFunction(&region, copies);
  while (unroll_a_fill(copy, options, most_steps / items)) {
    passes.run(copy, "simplifycfg,instsimplify");
    make_canonical(copy, passes);
  }
  const std::optional<SmallVector<Value *>> conditions = Rewriter(copy, options).run();
  if (!conditions) return copy.eraseFromParent(), std::nullopt;
  Function *test = test_of(copy, *conditions);
  passes.run(copy, "adce");
  make_canonical(copy, passes);
  return Region::Interior{&copy, test};
}

} // namespace runnel::simd
