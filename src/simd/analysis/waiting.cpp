#include "simd/analysis/waiting.h"

#include "ir/helpers.h"
#include "ir/reducible_loops.h"
#include "ir/trip_counts.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/transform/retry_loops.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr const char *polls_attribute = "simd-polls";
/// A higher bound is only a safeguard, and would take as good as for ever.
constexpr unsigned most_patience = 1 << 16;

/// A compare-and-exchange that is tried again with a fresh value fails only because another one succeeded.
bool is_retry(const Loop &loop) {
  const auto retries = [&](const Instruction &instruction) {
    const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
    return exchange && !loop.isLoopInvariant(exchange->getCompareOperand());
  };
  return loop.isInnermost() && any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, retries); });
}

bool polls(const Instruction &instruction) {
  if (const Function *helper = ir::helper_called_by(instruction)) return helper->hasFnAttribute(polls_attribute);
  if (instruction.use_empty()) return false;
  if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    const auto *amount = dyn_cast<ConstantInt>(update->getValOperand());
    const bool adds = update->getOperation() == AtomicRMWInst::Add || update->getOperation() == AtomicRMWInst::Sub;
    return !adds || (amount && amount->isZero());
  }
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return instruction.isAtomic() ||
         (load && load->isVolatile() && load->getPointerAddressSpace() != local_address_space &&
          load->getPointerAddressSpace() != private_address_space);
}

bool watches(const Instruction &instruction) {
  const auto *load = dyn_cast<LoadInst>(&instruction);
  return polls(instruction) || (load && load->isVolatile() && load->getPointerAddressSpace() == local_address_space);
}

bool decides_exit(const Instruction &source, const Loop &loop) {
  SetVector<const Instruction *> affected;
  affected.insert(&source);
  for (size_t next = 0; next < affected.size(); ++next) {
    if (affected[next]->isTerminator() && loop.isLoopExiting(affected[next]->getParent())) return true;
    for (const User *user : affected[next]->users())
      if (loop.contains(cast<Instruction>(user))) affected.insert(cast<Instruction>(user));
  }
  return false;
}

/// As `for (i = id; i < n; i += size)` does, of whose trips LLVM knows no bound.
bool counts_to_a_bound(const Loop &loop, ir::TripCounts &trips) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
    const auto *test = branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
    if (!test || test->isEquality() || !loop.getLoopLatch() || !loop.isLoopExiting(block) ||
        !trips.dominators.dominates(block, loop.getLoopLatch()))
      return false;
    return any_of(seq(2), [&](int side) {
      const auto *counter = dyn_cast<SCEVAddRecExpr>(trips.evolution.getSCEV(test->getOperand(side)));
      return counter && counter->getLoop() == &loop && loop.isLoopInvariant(test->getOperand(1 - side));
    });
  });
}

/// The other lanes get their turn at the barrier.
bool passes_barrier(const Loop &loop, const DominatorTree &dominators) {
  return loop.getLoopLatch() && any_of(loop.blocks(), [&](const BasicBlock *block) {
           return dominators.dominates(block, loop.getLoopLatch()) &&
                  any_of(*block, [](const Instruction &call) { return primitive_of(call) == Primitive::Barrier; });
         });
}

bool waits_in(const Loop &loop, const Instruction &poll, bool in_lock_step, ir::TripCounts &trips) {
  const bool is_bounded = !isa<SCEVCouldNotCompute>(trips.evolution.getSymbolicMaxBackedgeTakenCount(&loop));
  // Many programs make a buffer volatile only so that a group sees its own stores.
  const bool is_plain_read = isa<LoadInst>(poll) && !poll.isAtomic();
  if ((in_lock_step ? !poll.isAtomic() : is_plain_read) && !decides_exit(poll, loop) && counts_to_a_bound(loop, trips))
    return false;
  if ((in_lock_step || is_plain_read) && passes_barrier(loop, trips.dominators)) return false;
  if (!in_lock_step) return !is_bounded;
  const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(&loop);
  const bool spins = poll.isAtomic() && loop.isLoopInvariant(poll.getOperand(0)) && decides_exit(poll, loop);
  return !is_bounded || (spins && (!most_trips || most_trips > most_patience));
}

} // namespace

SetVector<BasicBlock *> waiting_loops(Function &item, bool in_lock_step) {
  SetVector<BasicBlock *> headers;
  if (none_of(instructions(item), polls)) return headers;
  ir::TripCounts trips(item);
  for (const Instruction &instruction : make_filter_range(instructions(item), polls))
    for (const Loop *loop = trips.loops.getLoopFor(instruction.getParent()); loop && (in_lock_step || !is_retry(*loop));
         loop = loop->getParentLoop())
      if (waits_in(*loop, instruction, in_lock_step, trips)) headers.insert(loop->getHeader());
  return headers;
}

void note_polling(Function &helper) {
  if (any_of(instructions(helper), polls)) helper.addFnAttr(polls_attribute);
}

bool may_wait(Function &item, bool in_lock_step) {
  return any_of(instructions(item), polls) && any_of(ir::call_tree(item), [&](Function *function) {
           return !waiting_loops(*function, in_lock_step).empty();
         });
}

bool surely_never_waits(Function &item) {
  const auto sees_other_threads = [](const Instruction &access) {
    const bool is_own =
        isa<AtomicRMWInst>(access) && cast<AtomicRMWInst>(access).getPointerAddressSpace() == local_address_space;
    return polls(access) || (access.isAtomic() && !access.use_empty() && !is_own);
  };
  const auto has_such = [&](Function *function) { return any_of(instructions(*function), sees_other_threads); };
  if (any_of(ir::helpers_of(item), has_such)) return false;
  if (!has_such(&item)) return true;
  ir::TripCounts trips(item);
  const auto ends_by_itself = [&](const Loop &loop) {
    const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(&loop);
    return (most_trips && most_trips <= most_patience) || trips.evolution.hasLoopInvariantBackedgeTakenCount(&loop) ||
           (loop.getExitingBlock() && counts_to_a_bound(loop, trips)) || only_retries(loop, trips.dominators);
  };
  for (const Instruction &access : make_filter_range(instructions(item), sees_other_threads))
    for (const Loop *loop = trips.loops.getLoopFor(access.getParent()); loop; loop = loop->getParentLoop())
      if (!ends_by_itself(*loop)) return false;
  return !ir::has_irreducible_loops(item, trips.loops);
}

SetVector<BasicBlock *> watching_loops(Function &item) {
  SetVector<BasicBlock *> headers = waiting_loops(item, false);
  if (none_of(instructions(item), watches)) return headers;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  for (const Instruction &access : make_filter_range(instructions(item), watches))
    for (const Loop *loop = loops.getLoopFor(access.getParent()); loop && !is_retry(*loop);
         loop = loop->getParentLoop())
      if (decides_exit(access, *loop) ||
          (isa<LoadInst>(access) && polls(access) && loop->isLoopInvariant(access.getOperand(0))))
        headers.insert(loop->getHeader());
  return headers;
}

} // namespace runnel::simd
