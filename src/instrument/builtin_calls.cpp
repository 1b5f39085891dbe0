#include "instrument/builtin_calls.h"

#include "instrument/accesses.h"
#include "instrument/arithmetic.h"
#include "instrument/domains.h"
#include "instrument/images.h"
#include "ir/helpers.h"
#include "ir/trip_counts.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::check {
namespace {

using Action = Site::Action;

bool waits_for_group(StringRef builtin) { return builtin == "barrier" || builtin.starts_with("work_group_"); }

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
      if (!counts.contains(loop))
        counts[loop] = ir::count_trips(*loop, Type::getInt32Ty(loop->getHeader()->getContext()));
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
    if (ir::helper_called_by(instruction)) return;
    const StringRef name = builtin_name(instruction);
    check_arithmetic(shop_, instruction);
    if (name.starts_with("read_image") || name.starts_with("write_image"))
      check_image_access(shop_, cast<CallInst>(instruction));
    else if (!name.empty())
      check_domain(shop_, cast<CallInst>(instruction));
    builder_.SetInsertPoint(&instruction);
    if (name.contains("compare_exchange")) expose_expected(cast<CallInst>(instruction));
    if (!shop_.checks.follows_work_items()) return;
    if (isa<ReturnInst>(instruction) && instruction.getFunction() == &shop_.kernel)
      shop_.call_hook("end", builder_.getVoidTy(), {shop_.local_item()});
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

  /// The library's accesses of `expected` become the kernel's own, and so are checked.
  void expose_expected(CallInst &call) {
    Value *expected = call.getArgOperand(1);
    Type *type = call.getArgOperand(2)->getType();
    auto *copy = new AllocaInst(type, 0, "", call.getFunction()->getEntryBlock().begin());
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
    step(call, "sub_group", is_barrier ? Action::SubGroupBarrier : Action::Collective,
         {shop_.present_lanes(), is_barrier ? call.getArgOperand(0) : builder_.getInt32(0), shop_.call_path()});
  }

  Workshop &shop_;
  IRBuilder<> &builder_;
  DenseMap<const Instruction *, Value *> iterations_;
};

} // namespace

void check_operations(Workshop &shop) {
  if (shop.checks.arithmetic)
    for (Function *function : shop.functions) drop_promises_of_finite_math(*function);
  const std::vector<Instruction *> users_own = shop.instructions();
  Operations operations(shop);
  for (Instruction *instruction : users_own) operations.visit(*instruction);
  if (shop.checks.follows_work_items()) operations.begin_work_item();
}

} // namespace runnel::check
