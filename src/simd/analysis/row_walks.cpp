#include "simd/analysis/row_walks.h"

#include "simd/analysis/access_groups.h"
#include "simd/memory_class.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr int64_t longest_step = 32, farthest_apart = 64;

bool is_private(const Instruction &access) {
  const Value *address = getLoadStorePointerOperand(&access);
  return address && isa<AllocaInst>(getUnderlyingObjectAggressive(address));
}

/// Only then may private accesses be left out of account.
bool is_never_private(const Value *pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, IsaPred<Argument, GlobalVariable>);
}

class Finder {
public:
  Finder(const Loop &loop, const ShapeAnalysis &tile, ir::TripCounts &trips)
      : loop_(loop), tile_(tile), trips_(trips) {}

  SmallVector<RowWalk> run() {
    for (BasicBlock *block : loop_.blocks())
      for (Instruction &access : *block) {
        if (!access.mayReadOrWriteMemory() || is_private(access) || access.isLifetimeStartOrEnd()) continue;
        shared_.push_back(&access);
        if (is_apart_in_lanes(access)) add(access);
      }
    erase_if(walks_, [&](RowWalk &walk) { return !measure(walk) || is_observed(walk); });
    return std::move(walks_);
  }

private:
  /// A gather that the rows of a tile share costs little already.
  bool is_apart_in_lanes(const Instruction &access) const {
    if (!is_plain_access(access) || access.isVolatile() || getLoadStoreType(&access)->isVectorTy() ||
        getLoadStoreType(&access)->isPointerTy())
      return false;
    const Shape address = tile_.shape(getLoadStorePointerOperand(&access));
    return (address.by_row || tile_.layout().rows == 1) &&
           (!address.has_stride() || std::abs(address.stride) > farthest_apart);
  }

  void add(Instruction &access) {
    ScalarEvolution &evolution = trips_.evolution;
    const SCEV *address = evolution.getSCEV(getLoadStorePointerOperand(&access));
    const auto *base = dyn_cast<SCEVUnknown>(evolution.getPointerBase(address));
    const auto *offset = dyn_cast<SCEVAddRecExpr>(
        evolution.getTruncateExpr(evolution.removePointerBase(address), Type::getInt32Ty(access.getContext())));
    if (!base || !is_never_private(base->getValue()) || !loop_.isLoopInvariant(base->getValue()) || !offset ||
        offset->getLoop() != &loop_)
      return;
    const auto *known = dyn_cast<SCEVConstant>(offset->getStepRecurrence(evolution));
    const int64_t step = known ? known->getAPInt().getSExtValue() : 0;
    const int64_t size = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
    if (!step || std::abs(step) > longest_step || step % size) return;
    for (RowWalk &walk : walks_) {
      if (walk.base != base->getValue() || walk.step != step) continue;
      const auto *distance = dyn_cast<SCEVConstant>(evolution.getMinusSCEV(offset->getStart(), walk.start));
      const int64_t first = distance ? distance->getAPInt().getSExtValue() : INT32_MAX;
      if (std::abs(first) <= farthest_apart) return walk.accesses.push_back({&access, {first, first + size}});
    }
    walks_.push_back({base->getValue(), offset->getStart(), step, {{&access, {0, size}}}});
  }

  bool is_in_every_trip(const RowWalk::Access &access) const {
    const BasicBlock *block = access.instruction->getParent();
    return trips_.loops.getLoopFor(block) == &loop_ && trips_.dominators.dominates(block, loop_.getExitingBlock());
  }

  /// Leaves out what some trips may access beyond the reach. Returns false if nothing is left, or stores leave gaps.
  bool measure(RowWalk &walk) const {
    const auto extend = [](RowWalk::Span &span, RowWalk::Span more) {
      span = span.is_empty() ? more : RowWalk::Span{std::min(span.first, more.first), std::max(span.end, more.end)};
    };
    SmallDenseSet<int64_t> written;
    for (const RowWalk::Access &access : walk.accesses) {
      if (!is_in_every_trip(access)) continue;
      extend(walk.reach, access.bytes);
      if (!isa<StoreInst>(access.instruction)) continue;
      extend(walk.stored, access.bytes);
      written.insert_range(seq(access.bytes.first, access.bytes.end));
    }
    erase_if(walk.accesses, [&](const RowWalk::Access &access) {
      const RowWalk::Span &allowed = isa<StoreInst>(access.instruction) ? walk.stored : walk.reach;
      return access.bytes.first < allowed.first || access.bytes.end > allowed.end;
    });
    const auto is_aligned = [&](const RowWalk::Access &access) {
      return (access.bytes.first - walk.reach.first) % access.bytes.size() == 0;
    };
    const bool stores_whole_steps = walk.stored.size() == std::abs(walk.step) && written.size() == walk.stored.size() &&
                                    (walk.stored.first - walk.reach.first) % 4 == 0;
    return !walk.accesses.empty() && all_of(walk.accesses, is_aligned) &&
           (walk.stored.is_empty() || stores_whole_steps);
  }

  bool is_observed(const RowWalk &walk) const {
    return any_of(shared_, [&](const Instruction *other) {
      const auto is_it = [&](const RowWalk::Access &access) { return access.instruction == other; };
      const auto overlaps = [&](const RowWalk::Access &access) { return may_overlap(*access.instruction, *other); };
      return (other->mayWriteToMemory() || !walk.stored.is_empty()) && none_of(walk.accesses, is_it) &&
             any_of(walk.accesses, overlaps);
    });
  }

  const Loop &loop_;
  const ShapeAnalysis &tile_;
  ir::TripCounts &trips_;
  SmallVector<const Instruction *> shared_;
  SmallVector<RowWalk> walks_;
};

} // namespace

SmallVector<RowWalk> find_row_walks(const Loop &loop, const ShapeAnalysis &tile, ir::TripCounts &trips) {
  return Finder(loop, tile, trips).run();
}

} // namespace runnel::simd
