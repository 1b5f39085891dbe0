#include "cpu/codegen/prefetch.h"

#include "compiler/spir.h"
#include "simd/analysis/trip_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr int64_t line_bytes = 64, shortest_step = 1024, most_per_loop = 16;
/// About as many as run while a line comes from the shared cache.
constexpr unsigned instructions_ahead = 400;

struct Walk {
  LoadInst *load;
  const SCEV *address;
  int64_t step;
};

/// One load for each line that a trip of the loop reads.
SmallVector<Walk> column_walks(const Loop &loop, ScalarEvolution &evolution) {
  SmallVector<Walk> walks;
  for (Instruction &instruction : *loop.getHeader()) {
    auto *load = dyn_cast<LoadInst>(&instruction);
    if (!load || load->getPointerAddressSpace() != compiler::spir::Global) continue;
    SmallVector<const SCEVPredicate *> no_wrap; // Where they fail, a useless line is fetched.
    const auto *address =
        evolution.convertSCEVToAddRecWithPredicates(evolution.getSCEV(load->getPointerOperand()), &loop, no_wrap);
    const auto *step = address ? dyn_cast<SCEVConstant>(address->getStepRecurrence(evolution)) : nullptr;
    if (!step || address->getLoop() != &loop || step->getAPInt().abs().ult(shortest_step)) continue;
    const auto shares_line = [&](const Walk &walk) {
      const std::optional<APInt> distance = evolution.computeConstantDifference(address, walk.address);
      return distance && distance->abs().ult(line_bytes);
    };
    if (none_of(walks, shares_line)) walks.push_back({load, address, step->getAPInt().getSExtValue()});
    if (walks.size() > most_per_loop) return {};
  }
  return walks;
}

} // namespace

void prefetch_columns(Function &function) {
  simd::TripCounts trips(function);
  for (const Loop *loop : trips.loops.getLoopsInPreorder()) {
    if (!loop->isInnermost()) continue;
    const unsigned ahead = std::clamp<unsigned>(instructions_ahead / loop->getHeader()->size(), 2, 8);
    const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(loop);
    if (most_trips && most_trips <= 2 * ahead) continue;
    for (const Walk &walk : column_walks(*loop, trips.evolution)) {
      IRBuilder<> builder(walk.load);
      Value *later = builder.CreatePtrAdd(walk.load->getPointerOperand(), builder.getInt64(walk.step * ahead));
      Value *read = builder.getInt32(0), *second_level = builder.getInt32(2), *data = builder.getInt32(1);
      builder.CreateIntrinsic(builder.getVoidTy(), Intrinsic::prefetch, {later, read, second_level, data});
    }
  }
}

} // namespace runnel::cpu
