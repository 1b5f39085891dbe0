#include "targets/gpu/optimiser.h"

#include "ir/argument_promotion.h"
#include "ir/array_loops.h"
#include "ir/helpers.h"
#include "ir/trip_counts.h"
#include "simd/transform/clamped_loops.h"
#include "targets/gpu/vector_indices.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

// Nothing here threads jumps or merges equal tails, either of which would change who reaches a collective together.
#define RUNNEL_HOIST                                                                                                   \
  "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,finite-counters,loop-rotate,licm)"

constexpr const char *shape_loops = "sccp,correlated-propagation,retry-loops," RUNNEL_HOIST
                                    ",simplifycfg,combine,atomic-idioms,loop(wide-indvars,loop-deletion)";
constexpr const char *unroll_fully =
    "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-profile-peeling;no-upperbound>,instsimplify,simplifycfg,"
    "promote,infer-address-spaces,early-cse<memssa>,combine,loop-mssa(licm)";
constexpr const char *remove_redundancy = "gvn,memcpyopt,promote,combine,dse,trim-fills,adce,simplifycfg";

bool indexes_private_array(const Instruction &instruction, const Loop &loop, ScalarEvolution &evolution) {
  const Value *address = getLoadStorePointerOperand(&instruction);
  if (!address || !isa<AllocaInst>(getUnderlyingObject(address))) return false;
  return evolution.hasComputableLoopEvolution(evolution.getSCEV(const_cast<Value *>(address)), &loop);
}

/// LLVM's limits suit CPUs. A GPU runs long straight code well, and keeps an array in registers only if all its
/// indices are constant.
bool ask_for_unrolling(Function &function, const Tuning &tuning, Unrolling &unrolling) {
  ir::TripCounts counts(function);
  uint64_t total = function.getInstructionCount();
  bool asked = false;
  for (Loop *loop : counts.loops.getLoopsInPreorder()) {
    const uint64_t trips = loop->isInnermost() ? counts.evolution.getSmallConstantTripCount(loop) : 0;
    if (!trips || hasUnrollTransformation(loop) != TM_Unspecified) continue;
    uint64_t size = 0, limit = tuning.unrolled_loop;
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &instruction : *block) {
        size += isa<PHINode, GetElementPtrInst, CastInst>(instruction) ? 0 : trips;
        if (indexes_private_array(instruction, *loop, counts.evolution)) limit = tuning.unrolled_array_loop;
      }
    if (size > limit || total + size > tuning.unrolled_function) continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
    total += size;
    if (size > tuning.lightly_unrolled_loop && limit == tuning.unrolled_loop) unrolling = Unrolling::Heavy;
    asked = true;
  }
  return asked;
}

/// Pairs of halves are the only vectors that GPUs compute on.
bool computes_on_half_vectors(Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    return isa<BinaryOperator>(instruction) && instruction.getType()->isVectorTy() &&
           instruction.getType()->getScalarType()->isHalfTy();
  });
}

} // namespace

void tidy(Function &function, ir::PassRunner &passes) {
  passes.run(function, "lower-expect,promote,early-cse,common-stores,simplifycfg");
}

void simplify(Function &item, ir::PassRunner &passes) {
  if (!computes_on_half_vectors(item)) passes.run(item, "scalarizer<no-variable-insert-extract>");
  passes.run(item, "infer-address-spaces,early-cse<memssa>,combine,simplifycfg,promote");
}

Unrolling optimise(Function &item, const Tuning &tuning, ir::PassRunner &passes,
                   function_ref<void()> before_unrolling) {
  passes.run(item, shape_loops);
  const auto is_constant = [](const Value *value) { return isa<Constant>(value); };
  for (unsigned done = 0; done < simd::most_unclamped_loops && simd::unclamp_a_loop(item, is_constant); ++done)
    passes.run(item, "adce,instsimplify,loop-simplify,lcssa");
  if (before_unrolling) before_unrolling();
  Unrolling unrolling = Unrolling::Light;
  ask_for_unrolling(item, tuning, unrolling);
  passes.run(item, unroll_fully);
  for (unsigned depth = 1; depth < tuning.unrolled_depth && ask_for_unrolling(item, tuning, unrolling); ++depth)
    passes.run(item, unroll_fully);
  for (unsigned depth = 0; depth < tuning.unrolled_depth &&
                           ir::mark_array_loops(item, tuning.unrolled_array_loop, tuning.array_in_registers);
       ++depth)
    passes.run(item, unroll_fully);
  if (ir::mark_row_loops(item, tuning.unrolled_array_loop))
    for (unsigned depth = 0; depth < tuning.unrolled_depth; ++depth) passes.run(item, unroll_fully);
  choose_elements_in_registers(item);
  passes.run(item, remove_redundancy);
  return unrolling;
}

void optimise_helpers(Function &item, const Tuning &tuning, ir::PassRunner &passes) {
  const SmallVector<Function *> callees_first = ir::helpers_of(item);
  for (Function *helper : reverse(callees_first))
    if (ir::propagate_constant_arguments(*helper)) passes.run(*helper, "sccp,simplifycfg");
  const ir::ArgumentPromotion promotion(item);
  // The constants may have left some with no call.
  for (Function *helper : ir::helpers_of(item)) {
    simplify(*helper, passes);
    optimise(*helper, tuning, passes);
    Function &promoted = promotion.promote(*helper);
    passes.run(promoted, "promote,combine,simplifycfg,adce");
    ir::summarise_for_callers(promoted);
  }
}

void drop_dead_stores(Function &function, ir::PassRunner &passes) {
  passes.run(function, "gvn<no-pre;no-load-pre>,dse");
}

void polish(Function &entry, ir::PassRunner &passes) {
  passes.run(entry, "early-cse<memssa>,combine,simplifycfg,loop-mssa(licm),loop-unroll<O3;no-peeling;upperbound>,"
                    "early-cse<memssa>,combine,infer-alignment,div-rem-pairs,adce,simplifycfg");
}

} // namespace runnel::gpu
