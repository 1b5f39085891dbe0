#include "targets/gpu/reading_loops.h"

#include "ir/trip_counts.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

bool lets_loads_pass(const Instruction &instruction) {
  if (const auto *call = dyn_cast<CallInst>(&instruction)) return !call->isConvergent() && call->doesNotAccessMemory();
  return !instruction.isAtomic() && !instruction.isVolatile();
}

/// The words that it loads, if its address is known trips ahead.
uint64_t foreseen_words(Instruction &instruction, const Loop &loop, ScalarEvolution &evolution) {
  auto *load = dyn_cast<LoadInst>(&instruction);
  if (!load || isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand())) ||
      !evolution.hasComputableLoopEvolution(evolution.getSCEV(load->getPointerOperand()), &loop))
    return 0;
  return divideCeil(load->getDataLayout().getTypeStoreSize(load->getType()), 4);
}

/// For each trip, or 0 if unrolling would not start the loads any sooner.
uint64_t foreseen_words(const Loop &loop, ScalarEvolution &evolution) {
  // A branch would keep the loads of later trips behind it.
  if (loop.getNumBlocks() != 1 || hasUnrollTransformation(&loop) != TM_Unspecified ||
      !evolution.hasLoopInvariantBackedgeTakenCount(&loop) || !all_of(*loop.getHeader(), lets_loads_pass))
    return 0;
  uint64_t words = 0;
  for (Instruction &instruction : *loop.getHeader()) words += foreseen_words(instruction, loop, evolution);
  return words;
}

/// 0 if unrolling would not help.
uint64_t trips_at_once(const Loop &loop, ScalarEvolution &evolution, const Tuning &tuning) {
  const uint64_t words = foreseen_words(loop, evolution);
  if (!words) return 0;
  const uint64_t trips = bit_floor(std::min(
      {tuning.trips_in_flight, tuning.words_in_flight / words, tuning.unrolled_loop / loop.getHeader()->size()}));
  const uint64_t most = evolution.getSmallConstantMaxTripCount(&loop);
  return trips >= tuning.fewest_trips_in_flight && (!most || most >= trips) ? trips : 0;
}

/// For a loop with branches, which LLVM leaves rolled. 0 if it is to stay so.
uint64_t trips_between_jumps(const Loop &loop, ScalarEvolution &evolution, const Tuning &tuning) {
  const bool is_plain = all_of(loop.blocks(), [](const BasicBlock *block) { return all_of(*block, lets_loads_pass); });
  const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  if (!loop.isInnermost() || loop.getNumBlocks() == 1 || !is_plain ||
      hasUnrollTransformation(&loop) != TM_Unspecified || !trips)
    return 0;
  // Not wholly: the arrays that it walks would then be kept in registers, and spill.
  uint64_t count = std::min(trips / 2, tuning.unrolled_branching_loop / ir::size_of(loop));
  while (count > 1 && trips % count != 0) --count;
  return count > 1 ? count : 0;
}

} // namespace

bool has_reading_loops(Function &function) {
  ir::TripCounts counts(function);
  return any_of(counts.loops.getLoopsInPreorder(),
                [&](const Loop *loop) { return foreseen_words(*loop, counts.evolution) != 0; });
}

void unroll_reading_loops(Function &function, const Tuning &tuning, ir::PassRunner &passes) {
  bool asked = false;
  uint64_t size = function.getInstructionCount();
  for (ir::TripCounts counts(function); Loop *loop : counts.loops.getLoopsInPreorder()) {
    const uint64_t trips =
        std::max(trips_at_once(*loop, counts.evolution, tuning), trips_between_jumps(*loop, counts.evolution, tuning));
    if (!trips || size + trips * ir::size_of(*loop) > tuning.unrolled_function) continue;
    size += trips * ir::size_of(*loop);
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", trips);
    // With nothing else asked of it, the loop over the last trips can be unrolled in the usual way.
    LLVMContext &context = function.getContext();
    MDNode *remainder = MDNode::get(context, MDString::get(context, LLVMLoopUnrollFollowupRemainder));
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {}, {remainder}));
    asked = true;
  }
  if (asked) passes.run(function, "loop-unroll<O3;no-peeling;no-partial;no-runtime>");
}

} // namespace runnel::gpu
