#include "check/instrument/builtin_calls.h"

#include "builtins/images/descriptor.h"
#include "check/instrument/accesses.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::check {
namespace {

using Action = Site::Action;

bool waits_for_group(StringRef builtin) { return builtin == "barrier" || builtin.starts_with("work_group_"); }

Value *count_trips(const Loop &loop) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode *count = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  Value *next = builder.CreateAdd(count, builder.getInt32(1));
  for (BasicBlock *before : predecessors(loop.getHeader()))
    count->addIncoming(loop.contains(before) ? next : builder.getInt32(0), before);
  return count;
}

/// For each call that waits for the group, a hash of the trips that the loops around it have made.
DenseMap<const Instruction *, Value *> number_iterations(Function &kernel) {
  const LoopInfo loops{DominatorTree(kernel)};
  DenseMap<const Loop *, Value *> counts;
  DenseMap<const Instruction *, Value *> iterations;
  for (Instruction &call : instructions(kernel)) {
    if (!waits_for_group(builtin_name(call))) continue;
    IRBuilder<> builder(&call);
    Value *hash = builder.getInt32(0);
    for (const Loop *loop = loops.getLoopFor(call.getParent()); loop; loop = loop->getParentLoop()) {
      if (!loop->getLoopLatch()) continue; // It may be two loops of the source, of which the inner has no barrier.
      if (!counts.contains(loop)) counts[loop] = count_trips(*loop);
      hash = builder.CreateAdd(builder.CreateMul(hash, builder.getInt32(65599)), counts[loop]);
    }
    iterations[&call] = hash;
  }
  return iterations;
}

class Operations {
public:
  explicit Operations(Workshop &shop) : shop_(shop), builder_(shop.builder) {
    if (shop.checks.divergence) iterations_ = number_iterations(shop.kernel);
  }

  void visit(Instruction &instruction) {
    builder_.SetInsertPoint(&instruction);
    const StringRef name = builtin_name(instruction);
    if (instruction.isIntDivRem() && shop_.checks.division) check_division(instruction);
    if ((name.starts_with("read_image") || name.starts_with("write_image")) && shop_.checks.memory)
      check_coordinates(cast<CallInst>(instruction));
    if (name.contains("compare_exchange")) expose_expected(cast<CallInst>(instruction));
    if (!shop_.checks.follows_work_items()) return;
    if (isa<ReturnInst>(instruction)) shop_.call_hook("end", builder_.getVoidTy(), {shop_.local_item()});
    if (!name.empty()) follow(cast<CallInst>(instruction), name);
  }

  void begin_work_item() {
    shop_.go_to_entry();
    SmallVector<Value *> group;
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      group.push_back(shop_.call_work_item_function("_Z12get_group_idj", {builder_.getInt32(dimension)}));
    shop_.call_hook("begin", builder_.getVoidTy(), group);
  }

private:
  Value *site(const Instruction &instruction, Site site) {
    return builder_.getInt64(shop_.add_site(instruction, std::move(site)));
  }

  void check_division(Instruction &division) {
    Value *divisor = division.getOperand(1), *is_zero = builder_.getFalse();
    const auto *vector = dyn_cast<FixedVectorType>(divisor->getType());
    if (!vector) is_zero = builder_.CreateIsNull(divisor);
    for (unsigned lane = 0; vector && lane < vector->getNumElements(); ++lane)
      is_zero = builder_.CreateOr(builder_.CreateIsNull(builder_.CreateExtractElement(divisor, lane)), is_zero);
    if (is_zero == builder_.getFalse()) return;
    Value *index = site(division, {Action::Divide});
    shop_.enter_if(is_zero);
    shop_.call_reporting_hook("division", builder_.getVoidTy(), {index, shop_.global_item()});
  }

  /// The language defines an access outside an image only for a sampler with an addressing mode, and for layers.
  void check_coordinates(CallInst &call) {
    const StringRef symbol = call.getCalledFunction()->getName();
    const bool is_sampled = symbol.contains("ocl_sampler");
    Value *image = call.getArgOperand(0), *at = call.getArgOperand(is_sampled ? 2 : 1);
    const unsigned axes = symbol.contains("image1d") ? 1 : symbol.contains("image2d") ? 2 : 3;
    if (is_sampled) {
      constexpr uint64_t addressing_and_normalised = 0xf;
      Value *sampler = builder_.CreatePtrToInt(call.getArgOperand(1), builder_.getInt64Ty());
      if (at->getType()->isFPOrFPVectorTy()) {
        check_sampled_coordinates(call, axes, sampler);
        return;
      }
      shop_.enter_if(builder_.CreateIsNull(builder_.CreateAnd(sampler, addressing_and_normalised)), false);
    }
    SmallVector<Value *> coordinates;
    for (unsigned axis = 0; axis < axes; ++axis) coordinates.push_back(component(at, axis));
    require_inside(call, image, coordinates);
  }

  void check_sampled_coordinates(CallInst &call, unsigned axes, Value *sampler) {
    constexpr uint64_t normalised = 1, addressing = 0xe;
    shop_.enter_if(builder_.CreateIsNull(builder_.CreateAnd(sampler, addressing)), false);
    Value *is_normalised = builder_.CreateIsNotNull(builder_.CreateAnd(sampler, normalised));
    SmallVector<Value *> coordinates;
    for (unsigned axis = 0; axis < axes; ++axis) {
      Value *at = component(call.getArgOperand(2), axis);
      Value *size = builder_.CreateUIToFP(image_size(call.getArgOperand(0), axis), at->getType());
      at = builder_.CreateUnaryIntrinsic(Intrinsic::floor,
                                         builder_.CreateSelect(is_normalised, builder_.CreateFMul(at, size), at));
      coordinates.push_back(builder_.CreateIntrinsic(builder_.getInt32Ty(), Intrinsic::fptosi_sat, {at}));
    }
    require_inside(call, call.getArgOperand(0), coordinates);
  }

  Value *component(Value *vector, unsigned index) {
    return vector->getType()->isVectorTy() ? builder_.CreateExtractElement(vector, index) : vector;
  }

  Value *image_size(Value *image, unsigned axis) {
    Value *size = shop_.load_field(image, offsetof(ImageDescriptor, size) + axis * sizeof(uint64_t));
    cast<LoadInst>(size)->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder_.getContext(), {}));
    return builder_.CreateTrunc(size, builder_.getInt32Ty());
  }

  void require_inside(CallInst &call, Value *image, SmallVector<Value *> coordinates) {
    Value *is_outside = builder_.getFalse();
    for (const auto [axis, at] : enumerate(coordinates))
      is_outside = builder_.CreateOr(builder_.CreateICmpUGE(at, image_size(image, axis)), is_outside);
    Value *index = site(call, {builtin_name(call).starts_with("read") ? Action::Read : Action::Write});
    shop_.enter_if(is_outside);
    coordinates.resize(3, builder_.getInt32(0));
    shop_.call_reporting_hook("texel", builder_.getVoidTy(),
                              {index, shop_.global_item(), image, coordinates[0], coordinates[1], coordinates[2]});
  }

  /// The library's accesses of `expected` become the kernel's own, and so are checked.
  void expose_expected(CallInst &call) {
    Value *expected = call.getArgOperand(1);
    Type *type = call.getArgOperand(2)->getType();
    auto *copy = new AllocaInst(type, 0, "", shop_.kernel.getEntryBlock().begin());
    builder_.CreateStore(builder_.CreateLoad(type, expected), copy);
    call.setArgOperand(1, builder_.CreateAddrSpaceCast(copy, expected->getType()));
    builder_.SetInsertPoint(call.getNextNode());
    builder_.SetCurrentDebugLocation(call.getDebugLoc());
    shop_.enter_if(builder_.CreateNot(&call), false);
    builder_.CreateStore(builder_.CreateLoad(type, copy), expected);
    builder_.SetInsertPoint(&call);
  }

  void follow(CallInst &call, StringRef name) {
    Value *iteration = iterations_.lookup_or(&call, builder_.getInt32(0));
    if (name == "barrier" || name == "work_group_barrier") {
      if (call.arg_size() > 1) fence(call, nullptr, call.getArgOperand(1), true);
      step(call, "arrive", Action::Barrier, {call.getArgOperand(0), iteration});
    } else if (name.starts_with("work_group_")) {
      Value *source = builder_.getInt64(0); // The local id that a broadcast names.
      for (Value *id : drop_begin(call.args())) source = builder_.CreateOr(builder_.CreateShl(source, 10), id);
      step(call, "arrive", Action::Collective, {source, iteration});
    } else if (name.starts_with("async_work_group")) {
      follow_copy(call);
    } else if (name == "wait_group_events") {
      step(call, "wait", Action::Wait, {call.getArgOperand(0), call.getArgOperand(1)});
    } else if (name.ends_with("mem_fence")) {
      fence(call, name == "read_mem_fence" ? builder_.getInt32(2) : nullptr, nullptr);
    } else if (name == "atomic_work_item_fence") {
      fence(call, call.getArgOperand(1), call.getArgOperand(2));
    } else if (name.consume_front("sub_group_")) {
      follow_sub_group(call, name);
    }
  }

  CallInst *step(CallInst &call, StringRef hook, Action action, ArrayRef<Value *> more) {
    SmallVector<Value *> operands{site(call, {action}), shop_.local_item()};
    append_range(operands, more);
    return shop_.call_hook(hook, action == Action::Copy ? builder_.getInt64Ty() : builder_.getVoidTy(), operands);
  }

  void fence(CallInst &call, Value *order, Value *scope, bool only_if_wide = false) {
    Site fence{Action::Fence};
    read_ordering(order, scope, fence);
    if (only_if_wide && fence.is_group_wide) return;
    shop_.call_hook("fence", builder_.getVoidTy(), {site(call, fence), shop_.local_item(), call.getArgOperand(0)});
  }

  /// The library's events carry nothing, so the runtime numbers them.
  void follow_copy(CallInst &call) {
    const unsigned last = call.arg_size() - 1;
    Value *stride = last == 4 ? call.getArgOperand(3) : builder_.getInt64(1);
    Value *event =
        step(call, "copy", Action::Copy,
             {call.getArgOperand(0), call.getArgOperand(1), call.getArgOperand(2), stride, call.getArgOperand(last)});
    call.setArgOperand(last, builder_.CreateIntToPtr(event, call.getType()));
  }

  void follow_sub_group(CallInst &call, StringRef name) {
    const bool is_barrier = name == "barrier";
    if (!is_barrier && name != "any" && name != "all" && name != "broadcast" && !name.starts_with("reduce_") &&
        !name.starts_with("scan_"))
      return;
    if (is_barrier && call.arg_size() > 1) fence(call, nullptr, call.getArgOperand(1), true);
    Function *ballot = cast<Function>(
        shop_.module.getOrInsertFunction("__runnel_sub_group_ballot", builder_.getInt64Ty(), builder_.getInt1Ty())
            .getCallee());
    ballot->setConvergent();
    ballot->setDoesNotThrow();
    CallInst *here = builder_.CreateCall(ballot, {builder_.getTrue()});
    here->setCallingConv(ballot->getCallingConv());
    step(call, "sub_group", is_barrier ? Action::SubGroupBarrier : Action::Collective,
         {here, is_barrier ? call.getArgOperand(0) : builder_.getInt32(0)});
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  DenseMap<const Instruction *, Value *> iterations_;
};

} // namespace

void check_operations(Workshop &shop) {
  Operations operations(shop);
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(shop.kernel))))
    operations.visit(*instruction);
  if (shop.checks.follows_work_items()) operations.begin_work_item();
}

} // namespace runnel::check
