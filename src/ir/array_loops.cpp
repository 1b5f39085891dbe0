#include "ir/array_loops.h"

#include "ir/rehearsal.h"
#include "ir/trip_counts.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace runnel::ir {
namespace {

class ArrayLoops {
public:
  ArrayLoops(TripCounts &trips, const PostDominatorTree &joins) : trips_(trips), joins_(joins) {}

  SetVector<const Loop *> loops;

  /// Of the loops whose unrolling makes all the array's indices constant. Nothing if there are no such, within the
  /// budget.
  std::optional<double> unrolled_size(Value &array, double budget) {
    if (!follow(array)) return std::nullopt;
    double size = 0;
    if (all_of(indices_, [&](Value *index) { return add(trips_.evolution.getSCEV(index)); })) {
      for (const Loop *loop : outermost()) size += size_of(*loop);
      if (size <= budget) return size;
    }
    if (!add_sources_of_indices()) return std::nullopt;
    size = 0;
    const SmallPtrSet<const Value *, 8> indices(from_range, indices_);
    for (const Loop *loop : outermost()) {
      const std::optional<uint64_t> left =
          rehearse(*loop, trips_.loops, joins_, indices, static_cast<uint64_t>(budget - size));
      if (!left) return std::nullopt;
      size += static_cast<double>(*left);
    }
    return size;
  }

private:
  /// Returns whether the pointer leads to nothing but accesses.
  bool follow(Value &pointer) {
    return all_of(pointer.uses(), [&](const Use &use) {
      auto *user = cast<Instruction>(use.getUser());
      if (isa<LoadInst, StoreInst>(user)) return use.getOperandNo() == unsigned{isa<StoreInst>(user)};
      if (const auto *step = dyn_cast<GetElementPtrInst>(user)) indices_.insert_range(step->indices());
      return isa<GetElementPtrInst, AddrSpaceCastInst>(user) ? follow(*user)
                                                             : isa<MemIntrinsic>(user) || user->isLifetimeStartOrEnd();
    });
  }

  SmallVector<const Loop *> outermost() const {
    return to_vector(make_filter_range(loops, [&](const Loop *loop) {
      return none_of(loops, [&](const Loop *outer) { return outer != loop && outer->contains(loop); });
    }));
  }

  /// For counters that shift or multiply. Returns whether the indices come of arithmetic on constants alone.
  bool add_sources_of_indices() {
    loops.clear();
    SetVector<Value *> sources = indices_;
    for (size_t next = 0; next < sources.size(); ++next) {
      if (isa<Constant>(sources[next])) continue;
      const auto *source = dyn_cast<Instruction>(sources[next]);
      if (!source || source->mayReadFromMemory()) return false;
      sources.insert_range(source->operands());
      if (!isa<PHINode>(source) || !trips_.loops.isLoopHeader(source->getParent())) continue;
      const Loop *loop = trips_.loops.getLoopFor(source->getParent());
      loops.insert(loop);
      SmallVector<BasicBlock *> exiting;
      loop->getExitingBlocks(exiting);
      for (const BasicBlock *block : exiting) sources.insert(block->getTerminator()->getOperand(0));
    }
    return true;
  }

  /// Returns whether the expression depends on nothing but counters, of loops whose own trips do so.
  bool add(const SCEV *expression) {
    return !isa<SCEVCouldNotCompute>(expression) && !SCEVExprContains(expression, [&](const SCEV *part) {
      const auto *counter = dyn_cast<SCEVAddRecExpr>(part);
      if (!counter) return isa<SCEVUnknown>(part);
      const Loop *loop = counter->getLoop();
      return loops.insert(loop) && (!trips_.evolution.getSmallConstantMaxTripCount(loop) ||
                                    !add(trips_.evolution.getSymbolicMaxBackedgeTakenCount(loop)));
    });
  }

  double size_of(const Loop &loop) const {
    double size = 0;
    for (const BasicBlock *block : loop.blocks())
      if (trips_.loops.getLoopFor(block) == &loop) size += static_cast<double>(block->size());
    for (const Loop *inner : loop) size += size_of(*inner);
    return size * (loops.contains(&loop) ? trips_.evolution.getSmallConstantMaxTripCount(&loop) : 1);
  }

  TripCounts &trips_;
  const PostDominatorTree &joins_;
  SetVector<Value *> indices_;
};

void ask_for_unrolling(Loop &loop) {
  LLVMContext &context = loop.getHeader()->getContext();
  loop.setLoopID(makePostTransformationMetadata(
      context, loop.getLoopID(), {}, {MDNode::get(context, MDString::get(context, "llvm.loop.unroll.full"))}));
}

/// Finds the terms of an address that change in the loop.
void add_moving_terms(const Value &sum, const Loop &loop, SmallPtrSetImpl<const Value *> &terms, unsigned depth = 0) {
  using namespace PatternMatch;
  constexpr unsigned deepest = 6;
  if (loop.isLoopInvariant(&sum)) return;
  if (depth == deepest ||
      !(isa<GetElementPtrInst, SExtInst, ZExtInst>(sum) || match(&sum, m_AddLike(m_Value(), m_Value()))))
    return void(terms.insert(&sum));
  for (const Value *term : cast<Instruction>(sum).operands()) add_moving_terms(*term, loop, terms, depth + 1);
}

/// Those of the accesses to what each trip reads and writes several times, and to the elements of vectors. Empty if
/// there is none, or if the nest calls out.
SmallPtrSet<const Value *, 8> indices_of_rows(const Loop &nest, const LoopInfo &loops) {
  constexpr unsigned several = 4;
  DenseMap<const Value *, unsigned> reads, writes;
  SmallPtrSet<const Value *, 8> indices;
  SmallVector<const Value *> addresses;
  for (const BasicBlock *block : nest.blocks())
    for (const Instruction &access : *block) {
      if (isa<ExtractElementInst>(access) && !nest.isLoopInvariant(access.getOperand(1)))
        indices.insert(access.getOperand(1));
      if (!access.mayReadOrWriteMemory()) continue;
      const Value *address = getLoadStorePointerOperand(&access);
      if (!address || access.isVolatile() || access.isAtomic()) return {};
      addresses.push_back(address);
      if (const Value *object = getUnderlyingObject(address); !isa<AllocaInst>(object))
        (isa<LoadInst>(access) ? reads : writes)[object] += loops.getLoopFor(block) == &nest ? 1 : several;
    }
  for (const Value *address : addresses)
    if (const Value *object = getUnderlyingObject(address);
        std::min(reads.lookup(object), writes.lookup(object)) >= several)
      add_moving_terms(*address, nest, indices);
  return indices;
}

} // namespace

bool mark_row_loops(Function &function, uint64_t budget) {
  const LoopInfo loops((DominatorTree(function)));
  if (loops.empty()) return false;
  const PostDominatorTree joins(function);
  // Only a short row fits in registers. Every access of a longer one stays, and takes many instructions in vector code.
  constexpr uint64_t largest_nest = 2500;
  bool has_marked = false;
  for (Loop *nest : loops.getLoopsInPreorder()) {
    if (!nest->getLoopPredecessor() || hasUnrollTransformation(nest) != TM_Unspecified) continue;
    const SmallPtrSet<const Value *, 8> indices = indices_of_rows(*nest, loops);
    const std::optional<uint64_t> size =
        indices.empty() ? std::nullopt : rehearse(*nest, loops, joins, indices, std::min(budget, largest_nest));
    if (!size) continue;
    budget -= *size;
    for (Loop *loop : nest->getLoopsInPreorder()) ask_for_unrolling(*loop);
    has_marked = true;
  }
  return has_marked;
}

bool mark_array_loops(Function &function, uint64_t budget, uint64_t largest_array) {
  if (none_of(instructions(function), IsaPred<AllocaInst>)) return false;
  TripCounts trips(function);
  const PostDominatorTree joins(function);
  auto left = static_cast<double>(budget);
  bool has_marked = false;
  for (Instruction &array : make_filter_range(instructions(function), IsaPred<AllocaInst>)) {
    if (*cast<AllocaInst>(array).getAllocationSize(function.getDataLayout()) > largest_array) continue;
    ArrayLoops found(trips, joins);
    const std::optional<double> size = found.unrolled_size(array, left);
    if (!size) continue;
    left -= *size;
    for (const Loop *loop : found.loops) ask_for_unrolling(*trips.loops.getLoopFor(loop->getHeader()));
    has_marked |= !found.loops.empty();
  }
  return has_marked;
}

} // namespace runnel::ir
