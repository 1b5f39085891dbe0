#include "simd/transform/fill_loops.h"

#include "ir/trip_counts.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace runnel::simd {
namespace {

using Constants = SmallDenseMap<const Value *, Constant *, 16>;

/// Null unless it follows from those that are known.
Constant *evaluate(Value *value, Constants &known, unsigned depth = 0) {
  constexpr unsigned deepest = 16;
  if (isa<ConstantInt, Function>(value)) return cast<Constant>(value);
  if (const auto found = known.find(value); found != known.end()) return found->second;
  auto *instruction = dyn_cast<Instruction>(value);
  if (!isa_and_nonnull<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst, MinMaxIntrinsic>(instruction) ||
      depth == deepest)
    return nullptr;
  const auto operands = to_vector(
      map_range(instruction->operands(), [&](Value *operand) { return evaluate(operand, known, depth + 1); }));
  Constant *result = is_contained(operands, nullptr)
                         ? nullptr
                         : ConstantFoldInstOperands(instruction, operands, instruction->getDataLayout());
  return known[value] = dyn_cast_or_null<ConstantInt>(result);
}

/// Of one work-item; `limit` if there are as many, or if they are unknown. LLVM's own count will not do, as its other
/// passes rewrite the counter of a short loop past recognition.
uint64_t count_trips(const Loop &loop, const BranchInst &exit, const Constants &ids, uint64_t limit) {
  Constants known = ids;
  uint64_t trips = 1;
  for (const BasicBlock *from = loop.getLoopPreheader(); trips < limit; ++trips, from = loop.getLoopLatch()) {
    Constants next = ids;
    for (const PHINode &phi : loop.getHeader()->phis())
      next[&phi] = evaluate(phi.getIncomingValueForBlock(from), known);
    known = std::move(next);
    const Constant *condition = evaluate(exit.getCondition(), known);
    if (!condition) return limit;
    if (!loop.contains(exit.getSuccessor(condition->isNullValue()))) break;
  }
  return trips;
}

/// The most of any work-item.
uint64_t count_trips(const Loop &loop, const BranchInst &exit, const Options &options, uint64_t limit) {
  const Function &region = *exit.getFunction();
  uint64_t most = 0;
  for (uint64_t item = 0; item < product_of(options.local_size) && most < limit; ++item) {
    Constants ids;
    for (const auto [which, id] : ids_of_item(item, options.local_size))
      ids[param(region, which)] = ConstantInt::get(param(region, which)->getType(), id);
    most = std::max(most, count_trips(loop, exit, ids, limit));
  }
  return most;
}

bool is_fill(const Loop &loop) {
  const auto fills = [](const Instruction &store) {
    return isa<StoreInst>(store) && getLoadStoreAddressSpace(&store) == local_address_space;
  };
  return loop.isInnermost() && any_of(loop.blocks(), [&](const BasicBlock *block) { return any_of(*block, fills); });
}

} // namespace

bool unroll_a_fill(Function &region, const Options &options, uint64_t most_size) {
  ir::TripCounts counts(region);
  const uint64_t room = most_size - std::min<uint64_t>(most_size, region.getInstructionCount());
  for (Loop *loop : counts.loops.getLoopsInPreorder()) {
    const BasicBlock *exiting = loop->getExitingBlock();
    if (!is_fill(*loop) || !exiting || !counts.dominators.dominates(exiting, loop->getLoopLatch())) continue;
    const uint64_t limit = room / ir::size_of(*loop) + 2;
    const uint64_t trips = count_trips(*loop, *cast<BranchInst>(exiting->getTerminator()), options, limit);
    if (trips == limit) continue;
    const TargetTransformInfo any_target(region.getDataLayout());
    OptimizationRemarkEmitter remarks(&region, nullptr);
    const LoopUnrollResult result =
        trips == 1
            ? LoopUnrollResult::PartiallyUnrolled
            : UnrollLoop(loop, {.Count = static_cast<unsigned>(trips), .ForgetAllSCEV = true}, &counts.loops,
                         &counts.evolution, &counts.dominators, &counts.assumptions, &any_target, &remarks, true);
    if (result == LoopUnrollResult::PartiallyUnrolled)
      breakLoopBackedge(loop, counts.dominators, counts.evolution, counts.loops, nullptr);
    return result != LoopUnrollResult::Unmodified;
  }
  return false;
}

} // namespace runnel::simd
