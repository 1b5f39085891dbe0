#include "simd/region_driver.h"

#include "simd/analysis/shape_analysis.h"
#include "simd/item_function.h"
#include "simd/widen/linearise.h"
#include "simd/widen/tile_loops.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Whether a region only moves the uniform state on, so that one work-item can run it for all.
bool only_sets_state(const BlockOrder &order, const Options &options) {
  const Function &region = *order[0]->getParent();
  const bool touches_only_state = all_of(instructions(region), [&](const Instruction &instruction) {
    const auto *store = dyn_cast<StoreInst>(&instruction);
    return store ? getUnderlyingObject(store->getPointerOperand()) == param(region, Param::StateOut)
                 : !instruction.mayWriteToMemory() && primitive_of(instruction) == Primitive::None;
  });
  if (!touches_only_state) return false;
  const ShapeAnalysis group(order, options);
  return none_of(order.blocks(), [&](const BasicBlock *block) { return group.branch_diverges(block); });
}

class Driver {
public:
  Driver(const Regions &regions, const Options &options, const PrivateSpace &space, const Twine &name)
      : regions_(regions), options_(options), builder_(regions.state->getContext()) {
    Function &first = *regions.regions[0].function;
    SmallVector<Type *> types(3, builder_.getInt32Ty());
    types.push_back(builder_.getPtrTy());
    append_range(types, first.getFunctionType()->params().drop_front(fixed_param_count));
    function_ = Function::Create(FunctionType::get(builder_.getVoidTy(), types, false), Function::InternalLinkage, name,
                                 first.getParent());
    function_->addFnAttrs(AttrBuilder(builder_.getContext(), first.getAttributes().getFnAttrs()));
    builder_.SetInsertPoint(new_block("entry"));
    bind_arguments(space);
  }

  Function *build(ArrayRef<Layout> layouts) {
    for (size_t index = 0; index < layouts.size(); ++index) heads_.push_back(new_block("region" + Twine(index)));
    done_ = new_block("done");
    ReturnInst::Create(builder_.getContext(), done_);
    if (regions_.may_diverge)
      for (unsigned index = 0; index < layouts.size(); ++index) clear_flag(index);
    builder_.CreateBr(heads_[0]);

    BasicBlock *dispatch = regions_.may_diverge ? new_block("dispatch") : nullptr;
    if (dispatch) {
      builder_.SetInsertPoint(dispatch);
      go_to_first_waiting(to_vector(seq<unsigned>(1, layouts.size())));
    }
    for (const auto [index, region] : enumerate(regions_.regions)) {
      builder_.SetInsertPoint(heads_[index]);
      run_region(index, layouts[index]);
      if (dispatch)
        builder_.CreateBr(dispatch);
      else
        go_to_first_waiting(region.successors);
    }
    apply_fixups();
    return function_;
  }

private:
  BasicBlock *new_block(const Twine &name) { return BasicBlock::Create(builder_.getContext(), name, function_); }
  Value *&argument(Param which) { return arguments_[static_cast<unsigned>(which)]; }

  void bind_arguments(const PrivateSpace &space) {
    arguments_.resize(fixed_param_count);
    for (Argument &uniform : drop_begin(function_->args(), 4)) arguments_.push_back(&uniform);
    Value *items = builder_.getInt32(1);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      const uint64_t known = options_.local_size[dimension];
      argument(size_param(dimension)) =
          known ? static_cast<Value *>(builder_.getInt32(known)) : function_->getArg(dimension);
      items = builder_.CreateMul(items, argument(size_param(dimension)));
    }
    // An odd number of cache lines, so that the rows of an array do not all fall into the same sets.
    argument(Param::GroupPitch) =
        builder_.CreateOr(builder_.CreateAnd(builder_.CreateAdd(items, builder_.getInt32(15)), -16), 16);
    argument(Param::TileMemory) = function_->getArg(3);
    argument(Param::GroupMemory) = builder_.CreatePtrAdd(function_->getArg(3), builder_.getInt64(space.tile_bytes()));
    argument(Param::StateIn) = builder_.CreateAlloca(regions_.state, nullptr, "state");
    argument(Param::StateOut) = builder_.CreateAlloca(regions_.state, nullptr, "next_state");
  }

  Value *field(Param state, unsigned index) { return builder_.CreateStructGEP(regions_.state, argument(state), index); }
  Value *read(Param state, unsigned index) {
    return builder_.CreateLoad(regions_.state->getElementType(index), field(state, index));
  }
  void clear_flag(unsigned region) { builder_.CreateStore(builder_.getInt8(0), field(Param::StateIn, region)); }

  Value *call_for_first_item(Function &function) {
    SmallVector<Value *> first_item(arguments_);
    replace(first_item, static_cast<Value *>(nullptr), static_cast<Value *>(builder_.getInt32(0)));
    return fixups_.calls.emplace_back(builder_.CreateCall(&function, first_item));
  }

  /// Leaves the builder where the other groups go on.
  void run_interior(const Region::Interior &interior, BasicBlock &done) {
    BasicBlock *inside = new_block("interior"), *outside = new_block("near_edge");
    builder_.CreateCondBr(call_for_first_item(*interior.test), inside, outside,
                          MDBuilder(builder_.getContext()).createBranchWeights(10, 1));
    builder_.SetInsertPoint(inside);
    emit_tile_loops(builder_, BlockOrder(*interior.function), nullptr, interior.layout, options_, arguments_, fixups_);
    builder_.CreateBr(&done);
    builder_.SetInsertPoint(outside);
  }

  void run_region(unsigned index, const Layout &layout) {
    const Region &region = regions_.regions[index];
    if (regions_.may_diverge)
      clear_flag(index);
    else
      for (const unsigned successor : region.successors) clear_flag(successor);
    for (const unsigned written : region.written)
      builder_.CreateStore(read(Param::StateIn, written), field(Param::StateOut, written));

    const BlockOrder order(*region.function);
    if (only_sets_state(order, options_)) {
      call_for_first_item(*region.function);
    } else {
      BasicBlock *done = new_block("region_done");
      if (region.interior) run_interior(*region.interior, *done);
      emit_tile_loops(builder_, order, region.edges, layout, options_, arguments_, fixups_);
      builder_.CreateBr(done);
      builder_.SetInsertPoint(done);
    }
    for (const unsigned written : region.written)
      builder_.CreateStore(read(Param::StateOut, written), field(Param::StateIn, written));
  }

  void go_to_first_waiting(ArrayRef<unsigned> candidates) {
    for (const unsigned region : candidates) {
      BasicBlock *otherwise = new_block("not_region" + Twine(region));
      builder_.CreateCondBr(builder_.CreateIsNotNull(read(Param::StateIn, region)), heads_[region], otherwise);
      builder_.SetInsertPoint(otherwise);
    }
    builder_.CreateBr(done_);
  }

  void apply_fixups() {
    for (CallInst *call : fixups_.calls) {
      InlineFunctionInfo information;
      InlineFunction(*call, information);
    }
    restore_ssa(*function_, fixups_.variables);
    fixups_.helpers.define_all(options_);
    for (const Region &region : regions_.regions) {
      region.function->eraseFromParent();
      if (region.edges) region.edges->eraseFromParent();
      if (region.interior) region.interior->erase();
    }
  }

  const Regions &regions_;
  const Options &options_;
  IRBuilder<> builder_;
  Function *function_ = nullptr;
  SmallVector<Value *> arguments_;
  std::vector<BasicBlock *> heads_;
  BasicBlock *done_ = nullptr;
  Fixups fixups_;
};

} // namespace

Function *drive_regions(const Regions &regions, ArrayRef<Layout> layouts, const Options &options,
                        const PrivateSpace &space, const Twine &name) {
  return Driver(regions, options, space, name).build(layouts);
}

} // namespace runnel::simd
