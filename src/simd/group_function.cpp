#include "simd/group_function.h"

#include "simd/analysis/column_walks.h"
#include "simd/analysis/cost_model.h"
#include "simd/analysis/decisions.h"
#include "simd/analysis/layout_choice.h"
#include "simd/analysis/prospects.h"
#include "simd/analysis/searches.h"
#include "simd/analysis/small_tables.h"
#include "simd/analysis/waiting.h"
#include "simd/form_choice.h"
#include "simd/item_function.h"
#include "simd/item_helpers.h"
#include "simd/region_driver.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/chosen_loads.h"
#include "simd/transform/common_trips.h"
#include "simd/transform/full_tiles.h"
#include "simd/transform/group_interior.h"
#include "simd/transform/panels.h"
#include "simd/transform/refill.h"
#include "simd/transform/retry_loops.h"
#include "simd/transform/scalar_edges.h"
#include "simd/widen/collectives.h"
#include "simd/widen/near_lanes.h"
#include "support/invariant.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_collective(const Instruction &instruction) {
  return is_contained({Primitive::SubGroupBarrier, Primitive::Ballot, Primitive::Shuffle, Primitive::Combine},
                      primitive_of(instruction));
}

std::vector<Strategy> rivals_of(const Form &form, ArrayRef<Layout> layouts, const Options &options) {
  std::vector<Strategy> rivals;
  if (form.another_is_close || options.refills) rivals.push_back(Strategy::OtherForm);
  if (form.has_widened_loops) rivals.insert(rivals.end(), {Strategy::MoreParts, Strategy::PlainLoops});
  if (form.steps_together) rivals.push_back(Strategy::PlainSteps);
  if (form.has_staged_rows) rivals.push_back(Strategy::PlainRows);
  if (options.forced_width || form.kind == Form::Scalar) return rivals;
  if (!options.tries(Strategy::MoreParts) && any_of(layouts, [](const Layout &layout) { return layout.parts() > 1; }))
    rivals.push_back(Strategy::FewerParts);
  const Costs &costs = options.target.costs;
  const auto is_modest = [&](const Layout &layout) {
    return layout.parts() < costs.hot.parts && layout.columns <= costs.limits.columns;
  };
  if (all_of(layouts, is_modest) && any_of(layouts, std::mem_fn(&Layout::may_grow)))
    rivals.push_back(options.tries(Strategy::MoreParts) ? Strategy::MostParts : Strategy::MoreParts);
  return rivals;
}

void add_rivals_for_gathers(Function &region, const Layout &layout, const Options &options,
                            std::vector<Strategy> &rivals) {
  const BlockOrder order(region);
  const ShapeAnalysis shapes(order, options, layout, false);
  for (BasicBlock *block : order.blocks())
    for (const auto &[anchor, accesses] : group_accesses(*block, shapes)) {
      if (accesses.kind == AccessGroup::Window || accesses.kind == AccessGroup::Patterned)
        rivals.push_back(Strategy::NoWindows);
      if (suits_near_lanes(shapes, accesses)) rivals.push_back(Strategy::NearLanes);
    }
}

/// Returns whether it can be done, and so is worth a trial either way.
bool try_refilling(Function &item, Options &options, ir::PassRunner &passes) {
  if (!options.thorough || options.items_are_groups) return false;
  make_canonical(item, passes);
  for (Function *helper : ir::helpers_of(item)) make_canonical(*helper, passes), note_polling(*helper);
  const BlockOrder order(item);
  const Loop *loop = loop_to_refill(order, options);
  if (!loop) return false;
  const ShapeAnalysis group(order, options);
  // Without scatters, a stack in each lane costs more than idle lanes do.
  const bool is_likely_to_gain =
      options.layout_seed ? options.cost_noise(item.getInstructionCount()) > 0.1
                          : options.target.mask_registers &&
                                search_stack_elements(*loop, group) > options.target.costs.limits.visited_elements;
  const bool is_declined = options.tries(Strategy::NoRefilling) || options.tries(Strategy::OtherForm);
  options.refills = options.tries(Strategy::Refilling) || (is_likely_to_gain && !is_declined);
  if (options.refills) refill_lanes(group, *loop);
  ir::PassRunner::verify_after("refill_lanes", item);
  return true;
}

/// Returns whether the region has got one.
bool add_interior(Region &region, const Form &form, const Options &options, ir::PassRunner &passes) {
  region.interior = find_interior(*region.function, options, passes);
  if (!region.interior) return false;
  const BlockOrder order(*region.interior->function);
  const auto [layout, cost] = choose_layout(order, options, form.space.tile_capacity(), form.item_bytes);
  if (!must_be_vector(options) && cost >= scalar_cost(ShapeAnalysis(BlockOrder(*region.function), options))) {
    region.interior->erase();
    return region.interior.reset(), false;
  }
  region.interior->layout = layout;
  region.interior->layout.is_interior = true;
  if (options.decisions) options.decisions->note_lanes(order, options, region.interior->layout, false);
  return true;
}

void separate_full_tiles(Region &region, bool is_whole_kernel, const Options &options, ir::PassRunner &passes) {
  Function &function = *region.function;
  const BlockOrder order(function);
  const ShapeAnalysis group(order, options);
  if (is_whole_kernel && may_narrow_edges(group)) {
    ValueToValueMapTy values;
    region.edges = CloneFunction(&function, values);
  }
  if (!add_full_tile_path(group, region.edges != nullptr)) return;
  passes.run(function, "instsimplify,simplifycfg,early-cse<memssa>,adce");
  make_canonical(function, passes);
}

Layout lay_out(Region &whole, bool is_whole_kernel, Form &form, const Options &options, ir::PassRunner &passes) {
  if (form.kind == Form::Scalar) return {};
  Function &region = *whole.function;
  if (!options.refills &&
      split_chosen_loads(ShapeAnalysis(BlockOrder(region), options, {0, 1, options.target.word_lanes()}, false)))
    make_canonical(region, passes);
  if (options.thorough && !is_whole_kernel && add_interior(whole, form, options, passes)) {
    // The groups at the edges are too few to be worth much code.
    Options quick = options;
    quick.thorough = false;
    quick.strategies = 0;
    return choose_layout(BlockOrder(region), quick, form.space.tile_capacity(), form.item_bytes).layout;
  }
  if (options.thorough && !options.refills) separate_full_tiles(whole, is_whole_kernel, options, passes);
  const BlockOrder order(region);
  auto [layout, cost] = choose_layout(order, options, form.space.tile_capacity(), form.item_bytes);
  const bool stays_scalar = !must_be_vector(options) && !is_whole_kernel && !options.tries(Strategy::OtherForm) &&
                            cost >= scalar_cost(ShapeAnalysis(order, options));
  if (is_whole_kernel && !options.thorough && !must_be_vector(options)) {
    whole.edges = split_off_edges(ShapeAnalysis(order, options, layout, false));
    if (whole.edges) make_canonical(region, passes);
  }
  if (options.decisions) options.decisions->note_lanes(BlockOrder(region), options, layout, stays_scalar);
  if (stays_scalar) return {};
  if (!options.thorough || options.refills) return layout;
  layout.runs_down = is_whole_kernel && keep_panels(ShapeAnalysis(order, options, layout, false), form.space);
  if (layout.runs_down) {
    make_canonical(region, passes);
  } else if (peel_common_trips(ShapeAnalysis(order, options, layout, false))) {
    passes.run(region, "simplifycfg,combine,early-cse<memssa>,adce");
    make_canonical(region, passes);
  }
  return layout;
}

bool is_settled(const Region &kernel, const Layout &layout, const Form &form, Options options) {
  const BlockOrder order(kernel.edges ? *kernel.edges : *kernel.function);
  if (layout.is_scalar() || !has_nothing_to_specialise(ShapeAnalysis(order, options, layout, false))) return false;
  const auto cost = [&] { return choose_layout(order, options, form.space.tile_capacity(), form.item_bytes).cost; };
  const double now = cost();
  options.thorough = true;
  return cost() > options.target.costs.biases.settled_factor * now;
}

} // namespace

bool has_collectives(Function &item) {
  return any_of(ir::call_tree(item), [](Function *function) { return any_of(instructions(*function), is_collective); });
}

GroupFunction build_group_function(Function &item, Options options, ir::PassRunner &passes) {
  prepare_helpers(item);
  if (!has_collectives(item)) options.sub_group_size = 0;
  // A sub-group needs all its lanes, also in code that is otherwise to stay scalar.
  if (options.forced_width) options.forced_width = std::max(options.forced_width, options.sub_group_size);
  options.largest_table = largest_table(item, options);
  const std::string name = (item.getName() + ".group").str();
  const bool may_refill = try_refilling(item, options, passes);
  Form form = choose_form(item, options, passes);
  if (form.kind == Form::Scalar)
    for_each(ir::helpers_of(*form.item), [](Function *helper) { lower_collectives_to_scalar(*helper); });
  Regions regions = cut_at_barriers(*form.item, form.barriers, options, form.space);

  GroupFunction group;
  for (Region &region : regions.regions) {
    if (regions.regions.size() > 1) passes.run(*region.function, tidy_passes);
    make_canonical(*region.function, passes);
    invariant(!has_barriers(*region.function), "no barrier lies inside a region");
    const Layout &layout =
        group.layouts.emplace_back(lay_out(region, regions.regions.size() == 1, form, options, passes));
    invariant(isPowerOf2_32(layout.lanes), "a vector's length is a power of two");
    invariant(layout.width() <= form.space.tile_capacity() || form.space.tile_bytes() == 0,
              "a tile's private memory has room for all its lanes");
  }
  const std::vector<Layout> general_layouts = group.layouts;
  for (auto [region, layout] : zip(regions.regions, group.layouts))
    if (region.interior) layout = region.interior->layout;
  group.layouts[0].refills = options.refills;
  if (options.decisions) {
    options.decisions->layouts = group.layouts;
    options.decisions->keeps_vector_types = form.kind == Form::Packed;
  }
  group.is_settled = !options.thorough && regions.regions.size() == 1 &&
                     is_settled(regions.regions[0], group.layouts[0], form, options);
  group.prefers_tall_groups =
      regions.regions.size() == 1 &&
      rows_share_reads(BlockOrder(*regions.regions[0].function), options, group.layouts[0].column_dimension % 3);
  group.has_widened_loops = form.has_widened_loops;
  group.rivals = rivals_of(form, group.layouts, options);
  if (may_refill && !options.forced_width && !options.tries(Strategy::NoRefilling))
    group.rivals.push_back(options.refills ? Strategy::NoRefilling : Strategy::Refilling);
  for (const auto [region, layout] : zip(regions.regions, general_layouts))
    if (options.thorough && !layout.is_scalar())
      add_rivals_for_gathers(*region.function, layout, options, group.rivals);
  group.function = drive_regions(regions, general_layouts, options, form.space, name);
  for (Function *function : ir::call_tree(*group.function)) inline_retry_loops(*function);
  invariant(!has_barriers(*group.function) && !has_collectives(*group.function), "every primitive has been lowered");
  group.bytes_per_item = form.space.group_bytes();
  group.fixed_bytes = form.space.tile_bytes() + group.bytes_per_item * most_pitch_padding;
  return group;
}

} // namespace runnel::simd
