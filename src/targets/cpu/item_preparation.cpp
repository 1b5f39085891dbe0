#include "targets/cpu/item_preparation.h"

#include "ir/argument_promotion.h"
#include "ir/array_loops.h"
#include "ir/atomic_idioms.h"
#include "ir/defined_behaviour.h"
#include "ir/helpers.h"
#include "ir/inlining.h"
#include "ir/reducible_loops.h"
#include "ir/scope_exits.h"
#include "ir/tethers.h"
#include "simd/analysis/small_objects.h"
#include "support/settings.h"
#include "targets/cpu/accumulators.h"
#include "targets/cpu/barrier_loops.h"
#include "targets/cpu/excess_precision.h"
#include "targets/cpu/host_target.h"
#include "targets/cpu/memory_classes.h"
#include "targets/cpu/pipelines.h"
#include "targets/cpu/retarget.h"
#include "targets/cpu/waiting_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

const simd::Costs::Budget &budget_for(const LaunchFacts &facts) {
  const simd::Costs &costs = HostTarget::get().simd.costs;
  return facts.hot ? costs.hot : costs.first;
}

void unroll(Function &function, const LaunchFacts &facts, ir::PassRunner &passes) {
  constexpr unsigned deepest_nest = 4;
  keep_barrier_loops_rolled(function);
  passes.run(function, facts.hot ? pipelines::unroll_thoroughly : pipelines::unroll);
  const uint64_t budget = budget_for(facts).unrolled_size;
  for (unsigned round = 0; round < deepest_nest; ++round) {
    const bool has_arrays =
        ir::mark_array_loops(function, budget, HostTarget::get().simd.costs.limits.array_in_registers);
    if (!has_arrays && !(facts.hot && ir::mark_row_loops(function, budget))) break;
    passes.run(function, pipelines::unroll);
    if (!has_arrays) passes.run(function, pipelines::after_unrolling_rows);
  }
}

void choose_helpers(Function &kernel, const compiler::KernelInfo &info, const LaunchFacts &facts) {
  const auto needs_kernel = [&](const Instruction &instruction) {
    // A sub-group that waits for another yields in the kernel's own loops.
    return info.uses_sub_groups && (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
  };
  ir::choose_helpers(kernel, {.instructions = budget_for(facts).inlined_size,
                              .needs_kernel = needs_kernel,
                              .seed = settings::layout_seed.number().value_or(0)});
}

/// The vectoriser's passes would take them for side effects.
void drop_assumptions(Function &function) {
  for (Instruction &hint : make_early_inc_range(instructions(function)))
    if (isa<AssumeInst>(hint)) hint.eraseFromParent();
}

void optimise_all(Item &item, const compiler::KernelInfo &info, const LaunchFacts &facts, ir::PassRunner &passes) {
  const SmallVector<Function *> callees_first = ir::helpers_of(*item.function);
  for (Function *helper : reverse(callees_first))
    if (ir::propagate_constant_arguments(*helper)) passes.run(*helper, "sccp,simplifycfg");

  const SmallVector<Function *> functions = ir::call_tree(*item.function);
  const bool is_mixed = any_of(functions, [](const Function *function) { return steps_between_objects(*function); });
  item.follows_stored_pointers = is_mixed;
  const ir::ArgumentPromotion promotion(*item.function);
  for (Function *function : functions) {
    // Its helpers now take fields, which frees variables here.
    if (functions.size() > 1) passes.run(*function, "promote");
    if (!is_mixed) classify_memory(*function, info, facts);
    if (function == item.function) item.follows_stored_pointers |= follows_stored_pointers(*function);
    passes.run(*function, pipelines::before_vectorising);
    drop_assumptions(*function);
    unroll(*function, facts, passes);
    if (function != item.function) {
      if (Function &promoted = promotion.promote(*function); std::exchange(function, &promoted) != &promoted)
        passes.run(promoted, pipelines::after_promoting_arguments);
      item.follows_stored_pointers |= follows_stored_pointers(*function);
      ir::summarise_for_callers(*function);
    }
    ir::thaw_loads(*function);
    // Again, as loads that were moved have lost their class.
    if (!is_mixed) classify_memory(*function, info, facts);
  }
  if (!item.follows_stored_pointers) item.accumulators = open_accumulators(*item.function, facts);
}

} // namespace

Item prepare_item(Function &kernel, const compiler::CodeOptions &code, const compiler::KernelInfo &info,
                  const LaunchFacts &facts, ir::PassRunner &passes) {
  // Without sub-groups, a kernel with a lock runs one work-item at a time.
  if (info.uses_sub_groups) {
    ir::tether_sub_group_functions(*kernel.getParent());
    ir::tether_lock_releases(*kernel.getParent());
  }
  const bool has_excess_precision = code.optimise && code.relaxed_math && !HostTarget::get().has_half_arithmetic;
  for (Function &function : *kernel.getParent()) {
    if (function.isDeclaration()) continue;
    if (has_excess_precision) fence_conversions_to_half(function);
    fix_semantics(function, code);
    ir::order_exchanges(function);
    if (code.optimise && !info.uses_sub_groups) {
      ir::straighten_scope_exits(function);
      ir::join_back_edges(function);
    }
    passes.run(function, code.optimise ? pipelines::before_inlining : pipelines::unoptimised);
    ir::freeze_loads(function);
  }
  choose_helpers(kernel, info, facts);
  Item item = build_item(kernel, info, facts, passes);
  if (HostTarget::get().is_watched)
    for (Function *function : ir::call_tree(*item.function)) function->addFnAttr(simd::whole_indices_attribute);
  if (code.optimise)
    optimise_all(item, info, facts, passes);
  else
    passes.run(*item.function, pipelines::unoptimised);
  if (has_excess_precision)
    for (Function *function : ir::call_tree(*item.function)) keep_halves_in_floats(*function);
  item.needs_fibres = info.uses_sub_groups && yield_in_waiting_loops(*item.function);
  return item;
}

} // namespace runnel::cpu
