#include "simd/own_loops.h"

#include "ir/trip_counts.h"
#include "simd/analysis/access_groups.h"
#include "simd/analysis/array_walks.h"
#include "simd/analysis/cost_model.h"
#include "simd/analysis/decisions.h"
#include "simd/analysis/independent_lanes.h"
#include "simd/analysis/layout_choice.h"
#include "simd/analysis/small_objects.h"
#include "simd/analysis/small_tables.h"
#include "simd/form_choice.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/transform/anchor_addresses.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/long_products.h"
#include "simd/transform/scalarise.h"
#include "simd/transform/split_records.h"
#include "simd/transform/strips.h"
#include "simd/widen/linearise.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <list>
#include <numeric>

using namespace llvm;

namespace runnel::simd {
namespace {

bool may_run_in_lanes(const Instruction &instruction) {
  if (isa<LoadInst, StoreInst>(instruction)) return is_plain_access(instruction) && !instruction.isVolatile();
  if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction))
    return primitive_of(instruction) == Primitive::Elementwise;
  return !instruction.mayReadOrWriteMemory() && !isa<AllocaInst>(instruction);
}

bool has_whole_trips(const Loop &loop, const Costs &costs) {
  const BasicBlock *latch = loop.getLoopLatch();
  if (!loop.getExitBlock() || latch->size() != 1 || latch->getSinglePredecessor() != loop.getExitingBlock() ||
      !loop.getExitingBlock())
    return false;
  for (const BasicBlock *block : loop.blocks())
    if (!all_of(*block, may_run_in_lanes)) return false;
  return ir::size_of(loop) <= costs.limits.widened_loop;
}

/// InstCombine sinks what only the next trip needs below the test for the exit.
void empty_latches(Function &item) {
  const BlockOrder order(item);
  for (const Loop *loop : order.loops().getLoopsInPreorder()) {
    BasicBlock *latch = loop->getLoopLatch(), *test = latch->getSinglePredecessor();
    const auto steps = drop_end(*latch);
    if (test && test == loop->getExitingBlock() &&
        all_of(steps, [](const Instruction &step) { return isSafeToSpeculativelyExecute(&step); }))
      test->splice(test->getTerminator()->getIterator(), latch, steps.begin(), steps.end());
  }
}

/// Accesses that have no class overlap all others.
void classify_private_arrays(Function &item) {
  DenseMap<const Value *, unsigned> numbers;
  for (Instruction &access : instructions(item))
    if (const Value *address = getLoadStorePointerOperand(&access))
      if (const Value *array = getUnderlyingObjectAggressive(address); isa<AllocaInst>(array)) {
        const unsigned number = numbers.try_emplace(array, numbers.size()).first->second;
        set_memory_class(access, memory_class(item.getContext(), {"array", std::to_string(number)}));
      }
}

class Planner {
public:
  Planner(Function &item, const Options &options, ir::PassRunner &passes)
      : options_(options), costs_(options.target.costs), passes_(passes), order_(item), trips_(item) {}

  /// The plans point into this object.
  const std::list<StripPlan> &plan() {
    for (const Loop *loop : trips_.loops) visit(*loop);
    SCEVExpander expander(trips_.evolution, "trips");
    for (StripPlan &plan : plans_)
      plan.later_trips = expander.expandCodeFor(later_trips(*plan.loop), nullptr, end_of_preheader(*plan.loop));
    expander.clear();
    return plans_;
  }

private:
  const SCEV *later_trips(const Loop &loop) { return trips_.evolution.getBackedgeTakenCount(&loop); }
  static Instruction *end_of_preheader(const Loop &loop) { return loop.getLoopPreheader()->getTerminator(); }

  bool is_counted(const Loop &loop) {
    const SCEV *later = later_trips(loop);
    return !isa<SCEVCouldNotCompute>(later) && later->getType()->getIntegerBitWidth() >= 8 &&
           SCEVExpander(trips_.evolution, "").isSafeToExpandAt(later, end_of_preheader(loop));
  }

  /// 0 if the loop is too short.
  unsigned strip_of(const Loop &loop) {
    const unsigned lanes = options_.target.word_lanes();
    const unsigned most = trips_.evolution.getSmallConstantMaxTripCount(&loop);
    if (most && most < lanes) return 0;
    constexpr unsigned longest = 32;
    return std::max(std::gcd(trips_.evolution.getSmallConstantTripMultiple(&loop), longest), lanes);
  }

  Options options_for(const TripFunction &trip, unsigned strip) const {
    Options options = options_;
    options.local_size = {strip, 1, 1};
    // Each pointer that the trip function is given will be taken for an object's own.
    options.small_objects &= all_of(trip.inputs, [&](const Value *input) {
      return !input->getType()->isPointerTy() || isa<AllocaInst>(input) ||
             is_object_pointer(input, trip.function->getDataLayout());
    });
    return options;
  }

  /// With these, an index is seen not to wrap within a strip.
  void pass_on_ranges(const TripFunction &trip) {
    for (auto [input, parameter] : zip(trip.inputs, drop_begin(trip.function->args(), fixed_param_count))) {
      if (!isa<Instruction>(input) || !input->getType()->isIntegerTy()) continue;
      const ConstantRange range = trips_.evolution.getSignedRange(trips_.evolution.getSCEV(input));
      if (!range.isFullSet() && !range.isEmptySet())
        parameter.addAttr(Attribute::get(input->getContext(), Attribute::Range, range));
    }
  }

  /// Cycles for each trip that stay scalar.
  double serial_cost(const StripPlan &plan) const {
    return static_cast<double>(plan.trip.columns.size()) * costs_.operations.vector +
           static_cast<double>(plan.recurrences.leading_steps.size()) * costs_.operations.scalar;
  }

  bool choose_layout_for(StripPlan &plan) {
    Function &trip = *plan.trip.function;
    const unsigned strip = plan.options.local_size[0];
    passes_.run(trip, "adce,early-cse,combine,simplifycfg");
    anchor_addresses(trip, plan.options, passes_);
    make_canonical(trip, passes_);
    plan.options.largest_table = largest_table(trip, plan.options);
    const BlockOrder order(trip);
    if (!has_independent_lanes(ShapeAnalysis(order, plan.options, {.lanes = strip}, false))) return false;
    const auto [layout, cost] = choose_layout(order, plan.options, strip);
    plan.layout = layout;
    const double noise = options_.cost_noise(trip.getInstructionCount());
    return (cost + serial_cost(plan)) * noise <
           costs_.biases.widened_loop_factor * scalar_cost(ShapeAnalysis(order, plan.options));
  }

  bool take(const Loop &loop) {
    if (!has_whole_trips(loop, costs_) || !is_counted(loop)) return false;
    const unsigned strip = strip_of(loop);
    const std::optional<Recurrences> recurrences =
        Recurrences::of(*order_.loops().getLoopFor(loop.getHeader()), order_);
    if (!strip || !recurrences) return false;
    const TripFunction trip(loop, *recurrences, strip);
    pass_on_ranges(trip);
    if (choose_layout_for(plans_.emplace_back(&loop, *recurrences, trip, options_for(trip, strip)))) return true;
    trip.function->eraseFromParent();
    plans_.pop_back();
    return false;
  }

  void visit(const Loop &loop) {
    if (!suits_loop_vectoriser(loop, true) && take(loop)) return;
    for (const Loop *inner : loop) visit(*inner);
  }

  const Options &options_;
  const Costs &costs_;
  ir::PassRunner &passes_;
  BlockOrder order_;
  ir::TripCounts trips_;
  std::list<StripPlan> plans_;
};

/// Returns whether there was any.
bool widen_loops(Function &item, const Options &options, ir::PassRunner &passes) {
  Planner planner(item, options, passes);
  const std::list<StripPlan> &plans = planner.plan();
  Fixups fixups;
  for (const StripPlan &plan : plans) {
    if (options.decisions) {
      options.decisions->widened_loops.push_back(
          {Decisions::Place::of(*plan.loop->getExitingBlock()->getTerminator()), plan.layout});
      options.decisions->note_lanes(BlockOrder(*plan.trip.function), plan.options, plan.layout);
    }
    run_in_strips(plan, fixups);
    plan.trip.function->eraseFromParent();
  }
  restore_ssa(item, fixups.variables);
  return !plans.empty();
}

} // namespace

Function *widen_own_loops(Function &item, const Options &options, ir::PassRunner &passes) {
  if (BlockOrder(item).loops().empty()) return nullptr;
  ValueToValueMapTy values;
  Function &copy = *CloneFunction(&item, values);
  split_long_products(copy);
  scalarise(copy, passes);
  passes.run(copy, "promote,early-cse,combine,adce");
  split_records(copy);
  classify_private_arrays(copy);
  passes.run(copy, tidy_passes);
  passes.run(copy, "instsimplify"); // For the phis at the exits of loops that addresses have been hoisted from.
  make_canonical(copy, passes);
  empty_latches(copy);
  if (widen_loops(copy, options, passes)) {
    ir::PassRunner::verify_after("widen_own_loops", copy);
    return &copy;
  }
  copy.eraseFromParent();
  return nullptr;
}

} // namespace runnel::simd
