#include "simd/form_choice.h"

#include "simd/analysis/column_walks.h"
#include "simd/analysis/cost_model.h"
#include "simd/analysis/decisions.h"
#include "simd/analysis/layout_choice.h"
#include "simd/analysis/searches.h"
#include "simd/analysis/waiting.h"
#include "simd/item_helpers.h"
#include "simd/own_loops.h"
#include "simd/transform/anchor_addresses.h"
#include "simd/transform/best_elements.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/clamped_loops.h"
#include "simd/transform/long_products.h"
#include "simd/transform/pad_triples.h"
#include "simd/transform/private_arrays.h"
#include "simd/transform/retry_loops.h"
#include "simd/transform/scalarise.h"
#include "simd/transform/short_arithmetic.h"
#include "simd/transform/small_arrays.h"
#include "simd/transform/staged_rows.h"
#include "simd/transform/strided_loops.h"
#include "simd/transform/uniform_counts.h"
#include "simd/transform/volatile_reals.h"

#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace runnel::simd {
namespace {

/// How much of a function works on vector types.
struct VectorUse {
  const Options &options;
  const Costs &costs = options.target.costs;
  unsigned instructions = 0, on_vectors = 0, on_elements = 0;
  uint64_t scalarised_size = 0;
  unsigned usual_bytes = 0;
  bool has_narrow_triples = false;
  bool has_helpers = false;

  VectorUse(Function &item, const Options &options) : options(options), instructions(size_with_helpers(item)) {
    std::map<unsigned, unsigned> uses_by_size;
    const SmallVector<Function *> functions = ir::call_tree(item);
    has_helpers = functions.size() > 1;
    for (const Function *function : functions)
      for (const Instruction &instruction : llvm::instructions(*function)) {
        on_elements += isa<ExtractElementInst, InsertElementInst>(instruction);
        const auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
        if (!vector) continue;
        ++on_vectors;
        const unsigned bits = vector->getScalarSizeInBits();
        has_narrow_triples |= vector->getNumElements() == 3 && (bits == 8 || bits == 16);
        ++uses_by_size[PowerOf2Ceil(item.getDataLayout().getTypeStoreSize(instruction.getType()))];
        // Wide vectors fill the registers as they are, so splitting them is worth less compile time.
        scalarised_size +=
            vector->getNumElements() * (vector->getNumElements() >= 8 ? costs.biases.long_vector_weight : 1);
      }
    if (on_vectors) usual_bytes = max_element(uses_by_size, less_second())->first;
  }

  bool may_scalarise() const { return scalarised_size <= costs.limits.scalarised_components; }
  bool may_pack() const {
    // Packed, they need shuffles of bytes across a whole register. Those are slow, and LLVM can loop for ever on them.
    if (has_narrow_triples || has_helpers) return false;
    const bool is_worthwhile = usual_bytes >= 4 && on_vectors * options.budget().packed_sparsity >= instructions;
    return (is_worthwhile || (on_vectors && options.layout_seed)) && instructions <= options.budget().packed_size;
  }
  /// As in `c.x += a.x * b; c.y += a.y * b; ...`
  bool spells_out_elements() const { return on_elements >= costs.biases.spelled_elements; }
};

void make_all_canonical(Function &item, ir::PassRunner &passes) {
  for (Function *function : ir::call_tree(item)) make_canonical(*function, passes);
}

void prepare_barriers(Form &form, const Options &options, ir::PassRunner &passes) {
  make_all_canonical(*form.item, passes);
  if (has_barriers(*form.item)) limit_region_overlap(ShapeAnalysis(BlockOrder(*form.item), options));
  form.barriers = isolate_barriers(*form.item);
  ir::PassRunner::verify_after("isolate_barriers", *form.item);
}

Form scalar_form(Function &item, const Options &options, ir::PassRunner &passes) {
  Form form{Form::Scalar, &item, PrivateSpace(1)};
  if (options.thorough && !options.forced_width && !options.refills && !options.tries(Strategy::PlainLoops) &&
      !has_barriers(item) && VectorUse(item, options).may_scalarise())
    if (Function *widened = widen_own_loops(item, options, passes)) {
      std::exchange(form.item, widened)->eraseFromParent();
      form.has_widened_loops = true;
    }
  prepare_barriers(form, options, passes);
  move_private_arrays(*form.item, form.barriers, form.space);
  connect_helpers(*form.item);
  ir::PassRunner::verify_after("move_private_arrays", *form.item);
  return form;
}

/// Large private arrays make for narrow tiles, so that a tile's memory stays modest.
unsigned tile_capacity(Function &item, const Options &options) {
  const Costs::Limits &limits = options.target.costs.limits;
  const uint64_t fitting = bit_floor(limits.tile_bytes / std::max<uint64_t>(private_array_bytes(item), 1));
  return std::clamp<uint64_t>(fitting, std::max(options.sub_group_size, 2U), limits.tile_lanes);
}

Form vector_form(Form::Kind kind, Function &item, const Options &options, ir::PassRunner &passes) {
  for (Function *function : ir::call_tree(item))
    if (split_long_products(*function)) passes.run(*function, "early-cse,combine");
  if (kind == Form::Scalarised) {
    for (Function *function : ir::call_tree(item)) {
      scalarise(*function, passes);
      passes.run(*function, "promote,early-cse,combine");
    }
  } else {
    expand_private_fills(item);
  }
  const bool has_staged_rows = options.thorough && kind == Form::Scalarised && !options.tries(Strategy::PlainRows) &&
                               stage_rows(item, options, passes);
  if (options.thorough && private_array_bytes(item)) {
    make_canonical(item, passes);
    if (visit_all_elements(ShapeAnalysis(BlockOrder(item), options)))
      passes.run(item, "adce,promote,early-cse<memssa>,instsimplify,adce");
  }
  for (Function *function : ir::call_tree(item)) fence_volatile_reals(*function);
  anchor_addresses(item, options, passes);
  if (options.thorough && kind == Form::Scalarised) {
    make_canonical(item, passes);
    if (shorten_arithmetic(BlockOrder(item))) passes.run(item, "adce");
  }
  Form form{kind, &item, PrivateSpace(tile_capacity(item, options))};
  form.has_staged_rows = has_staged_rows;
  if (kind == Form::Packed) form.item_bytes = std::max(VectorUse(item, options).usual_bytes, 4U);
  prepare_barriers(form, options, passes);
  if (!interleave_private_arrays(item, form.barriers, form.space)) return form;
  connect_helpers(item);
  for (Function *helper : ir::helpers_of(item)) {
    passes.run(*helper, tidy_passes);
    make_canonical(*helper, passes);
  }
  ir::PassRunner::verify_after("interleave_private_arrays", item);
  // Addresses depend on the tile, which differs between regions, so none may be shared or moved across a barrier.
  if (form.barriers.empty()) {
    passes.run(item, tidy_passes);
    make_canonical(item, passes);
  }
  return form;
}

Form costed_copy(Form::Kind kind, Function &item, const Options &options, ir::PassRunner &passes) {
  Form form = vector_form(kind, clone_with_helpers(item), options, passes);
  form.cost = choose_layout(BlockOrder(*form.item), options, form.space.tile_capacity(), form.item_bytes).cost;
  return form;
}

void note_choice(ArrayRef<Form> by_cost, const Form &best, const Options &options) {
  const auto is_scalar = [](const Form &form) { return form.kind == Form::Scalar; };
  const Form *vector = find_if_not(by_cost, is_scalar);
  if (vector == by_cost.end()) return;
  Decisions &decisions = *options.decisions;
  decisions.reason = Decisions::Reason::Cost;
  decisions.scalar_cost = find_if(by_cost, is_scalar)->cost;
  decisions.vector_cost = vector->cost;
  if (!is_scalar(best)) return;
  const BlockOrder order(*vector->item);
  decisions.note_lanes(order, options,
                       choose_layout(order, options, vector->space.tile_capacity(), vector->item_bytes).layout, true);
}

/// Whether it has atomics, or loops that work-items leave at different times.
bool is_irregular(const ShapeAnalysis &group) {
  return any_of(group.order().blocks(), [&](BasicBlock *block) {
    const Loop *loop = group.order().loops().getLoopFor(block);
    return (loop && loop->isLoopExiting(block) && group.branch_diverges(block)) ||
           any_of(*block, std::mem_fn(&Instruction::isAtomic));
  });
}

bool has_search(const ShapeAnalysis &group) {
  return any_of(group.order().loops().getLoopsInPreorder(),
                [&](const Loop *loop) { return search_stack_elements(*loop, group) > 0; });
}

Form cheapest_form(Function &item, const Options &options, ir::PassRunner &passes) {
  const Costs::Biases &biases = options.target.costs.biases;
  const bool has_pixels = VectorUse(item, options).has_narrow_triples;
  if (has_pixels) {
    pad_triples(item);
    passes.run(item, "adce");
  }
  const VectorUse use(item, options);
  std::vector<Form> forms;
  if (use.may_scalarise()) {
    forms.push_back(costed_copy(Form::Scalarised, item, options, passes));
    forms.back().cost *= 1 + use.scalarised_size / biases.doubling_components;
  }
  if (use.may_pack()) {
    // It would take two of a pixel's three bytes together, which then no longer travel as one word.
    if (use.spells_out_elements() && !has_pixels) {
      passes.run(item, "slp-vectorizer,vector-combine,combine,early-cse");
      make_canonical(item, passes);
    }
    forms.push_back(costed_copy(Form::Packed, item, options, passes));
  }
  forms.push_back({Form::Scalar, &item, PrivateSpace(1)});
  double scalar_factor = 1;
  {
    const BlockOrder order(item);
    const ShapeAnalysis group(order, options);
    forms.back().cost = scalar_cost(group) * (use.has_helpers ? biases.large_scalar_factor : 1);
    // Between barriers, a region can stay scalar in a vector form too.
    if (is_irregular(group) && !has_barriers(item))
      scalar_factor = has_search(group) ? biases.search_factor : options.budget().scalar_factor;
  }
  for (Form &form : forms) form.cost *= options.cost_noise(form.kind + 4 * use.instructions);
  const auto rank = [&](const Form &form) {
    return std::pair(form.cost * (form.kind == Form::Scalar ? scalar_factor : 1), form.kind);
  };
  sort(forms, [&](const Form &a, const Form &b) { return rank(a) < rank(b); });

  const bool has_choice = forms.size() > 1;
  // The deepest loop outweighs all else in these costs, but its region can stay scalar in a vector form too.
  if (has_choice && forms[0].kind == Form::Scalar &&
      count_if(make_pointer_range(item), has_barrier) >= biases.many_barriers)
    std::swap(forms[0], forms[1]);
  const bool scalar_may_surprise =
      forms[0].kind != Form::Scalar && options.thorough && !has_barriers(item) && has_long_stretch(item, options);
  if (scalar_may_surprise && forms[1].kind != Form::Scalar) std::swap(forms[1], forms[2]);
  const Form &best = forms[has_choice && options.tries(Strategy::OtherForm)];
  const bool is_close = has_choice && (forms[1].cost < biases.close_factor * forms[0].cost || scalar_may_surprise);
  if (options.decisions) note_choice(forms, best, options);
  for (const Form &form : forms)
    if (&form != &best) erase_with_helpers(*form.item);
  Form form = best.kind == Form::Scalar ? scalar_form(item, options, passes) : best;
  form.another_is_close = is_close;
  return form;
}

/// Returns whether the group now takes the steps of some loop together.
bool reshape_loops(Function &item, const Options &options, ir::PassRunner &passes) {
  carry_best_elements(item);
  const bool steps_together = !options.sub_group_size && !options.refills && !options.items_are_groups &&
                              !options.tries(Strategy::PlainSteps) &&
                              step_strided_loops_together(ShapeAnalysis(BlockOrder(item), options));
  unclamp_loops(item, options, passes);
  count_trips_uniformly(ShapeAnalysis(BlockOrder(item), options));
  return steps_together;
}

} // namespace

bool must_be_vector(const Options &options) {
  return options.sub_group_size > 1 || options.forced_width > 1 || options.refills;
}

Form choose_form(Function &item, const Options &options, ir::PassRunner &passes) {
  const bool is_one_item = options.local_size == std::array<uint64_t, 3>{1, 1, 1};
  for (Function *function : ir::call_tree(item)) {
    make_canonical(*function, passes);
    if (options.forced_width != 1 && !is_one_item && outline_retry_loops(*function)) make_canonical(*function, passes);
    if (function != &item) note_polling(*function);
  }
  // In lock step, the lane that holds a lock would never release it.
  const bool waits = may_wait(item, true);
  using enum Decisions::Reason;
  if (options.decisions) options.decisions->private_bytes = private_array_bytes(item);
  if (options.decisions)
    options.decisions->reason = options.sub_group_size > 1 ? SubGroups
                                : is_one_item              ? OneItem
                                : waits                    ? MayWait
                                : options.forced_width     ? Forced
                                                           : WideVectors; // Unless costs are weighed.
  if (options.sub_group_size > 1) return vector_form(Form::Scalarised, item, options, passes);
  if (options.forced_width == 1 || is_one_item || waits) return scalar_form(item, options, passes);
  const bool steps_together = options.thorough && reshape_loops(item, options, passes);
  Form form = !must_be_vector(options)                   ? cheapest_form(item, options, passes)
              : VectorUse(item, options).may_scalarise() ? vector_form(Form::Scalarised, item, options, passes)
                                                         : scalar_form(item, options, passes);
  form.steps_together = steps_together;
  return form;
}

} // namespace runnel::simd
