// The stages of src/simd. Each takes every function but the helpers for an item function, whose parameters %x, %y and
// %z are the local ids. No two of those may share a helper.
#include "simd/analysis/access_groups.h"
#include "simd/analysis/column_walks.h"
#include "simd/analysis/layout_choice.h"
#include "simd/analysis/searches.h"
#include "simd/analysis/waiting.h"
#include "simd/group_function.h"
#include "simd/item_function.h"
#include "simd/item_helpers.h"
#include "simd/memory_class.h"
#include "simd/own_loops.h"
#include "simd/transform/anchor_addresses.h"
#include "simd/transform/best_elements.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/chosen_loads.h"
#include "simd/transform/clamped_loops.h"
#include "simd/transform/common_trips.h"
#include "simd/transform/full_tiles.h"
#include "simd/transform/group_interior.h"
#include "simd/transform/indirect_prefetch.h"
#include "simd/transform/invariant_loads.h"
#include "simd/transform/pad_triples.h"
#include "simd/transform/panels.h"
#include "simd/transform/prefetch.h"
#include "simd/transform/private_arrays.h"
#include "simd/transform/refill.h"
#include "simd/transform/regions.h"
#include "simd/transform/rematerialise.h"
#include "simd/transform/scalar_edges.h"
#include "simd/transform/scalarise.h"
#include "simd/transform/shared_bases.h"
#include "simd/transform/short_arithmetic.h"
#include "simd/transform/small_arrays.h"
#include "simd/transform/split_records.h"
#include "simd/transform/staged_rows.h"
#include "simd/transform/strided_loops.h"
#include "simd/transform/uniform_counts.h"
#include "stages.h"
#include "targets/cpu/isa/avx512.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;
using namespace runnel::simd;

namespace runnel::test {
namespace {

Layout layout_of(const Job &job) {
  return {0, 1, job.setting("lanes", 4), job.setting("columns", 1), job.setting("rows", 1)};
}

/// AVX-512 with wide=1. Otherwise it keeps the masks, but has short registers and neither gathers nor permutations.
Target target_of(const Job &job) {
  Target target = cpu::isa::avx512();
  target.slowed_gather = job.setting("slowed");
  if (job.setting("wide")) return target;
  return {layout_of(job).lanes * 4, 16, true, false, false, false, false, target.costs};
}

Options options_of(const Job &job) {
  const unsigned multiple = job.setting("multiple", 64);
  return {.target = target_of(job),
          .local_size = {job.setting("group"), job.setting("flat"), 1},
          .local_multiple = {multiple, multiple, 1},
          .forced_width = job.setting("width"),
          .sub_group_size = layout_of(job).lanes,
          .small_objects = job.setting("small", 1) != 0,
          .thorough = job.setting("thorough") != 0};
}

Function &as_item(Function &written) {
  const auto id_of = [](const Argument &parameter) { return StringRef("xyz").find(parameter.getName()); };
  const auto is_id = [&](const Argument &parameter) { return parameter.getName().size() == 1 && id_of(parameter) < 3; };
  SmallVector<Type *> uniforms;
  for (const Argument &parameter : written.args())
    if (!is_id(parameter)) uniforms.push_back(parameter.getType());
  Function &item = *create_item_function(*written.getParent(), uniforms, "");
  item.splice(item.end(), &written);
  unsigned next = fixed_param_count;
  for (Argument &parameter : written.args()) {
    Argument *replacement = item.getArg(is_id(parameter) ? id_of(parameter) : next++);
    parameter.replaceAllUsesWith(replacement);
    replacement->takeName(&parameter);
  }
  item.takeName(&written);
  written.eraseFromParent();
  return item;
}

void give_each_object_a_class(Function &item) {
  for (Instruction &access : instructions(item))
    if (isa<LoadInst, StoreInst, AtomicRMWInst>(access)) {
      const Value *object = getUnderlyingObject(access.getOperand(isa<StoreInst>(access)));
      set_memory_class(access, memory_class(item.getContext(), {object->getName()}));
    }
}

void print_shapes(const ShapeAnalysis &shapes) {
  for (const BasicBlock *block : shapes.order().blocks())
    for (const Instruction &value : *block) {
      if (!value.hasName()) continue;
      const Shape shape = shapes.shape(&value);
      outs() << value.getName() << ": ";
      if (shape.has_stride())
        outs() << (shape.is_strided() ? "stride " : "likely ") << shape.stride;
      else
        outs() << "varying";
      outs() << (shape.by_column ? " by column" : "") << (shape.by_row ? " by row" : "") << ".\n";
    }
}

void print_plan(const ShapeAnalysis &shapes) {
  const BlockOrder &order = shapes.order();
  for (unsigned block = 0; block < order.size(); ++block) {
    outs() << order[block]->getName() << ": lanes of " << order[shapes.plan().mask_owner(block)]->getName();
    if (const auto skip = shapes.plan().skip_target(block)) outs() << ", skips to " << order[*skip]->getName();
    outs() << (shapes.branch_diverges(order[block]) ? ", diverges" : "")
           << (shapes.plan().merges_lanes(block) ? ", merges" : "") << ".\n";
  }
}

void print_groups(const ShapeAnalysis &shapes) {
  constexpr const char *kinds[] = {"flat",  "contiguous", "interleaved", "patterned",
                                   "table", "window",     "chunks",      "scattered"};
  for (BasicBlock *block : shapes.order().blocks()) {
    const auto groups = group_accesses(*block, shapes);
    for (const Instruction &access : *block) {
      const auto found = groups.find(&access);
      if (found == groups.end()) continue;
      outs() << kinds[found->second.kind] << ' ' << access.getOpcodeName();
      for (const Instruction *member : found->second.members)
        outs() << ' ' << (member ? getLoadStorePointerOperand(member)->getName() : "-");
      outs() << ".\n";
    }
  }
}

/// An item function in canonical form, with all that a pass may want of it.
struct Analysed {
  Analysed(Function &item, Job &job)
      : item(item), passes(job.passes), options(options_of(job)), barriers(isolate_barriers(item)), order(item),
        tile(order, options, layout_of(job), false), group(order, options), space(layout_of(job).width()) {}

  Function &item;
  ir::PassRunner &passes;
  Options options;
  Barriers barriers;
  BlockOrder order;
  ShapeAnalysis tile, group;
  PrivateSpace space;
};

Stage transform(void (*pass)(Analysed &)) {
  return [pass](Job &job) {
    SmallVector<Function *> items = job.bodies();
    erase_if(items, [](const Function *function) { return ir::is_helper(*function); });
    for (Function *written : items) {
      Function &item = as_item(*written);
      outs() << "; @" << item.getName() << ":\n";
      if (job.setting("classes")) give_each_object_a_class(item);
      for (Function *function : ir::call_tree(item)) make_canonical(*function, job.passes);
      Analysed analysed(item, job);
      pass(analysed);
    }
  };
}

Stage report(void (*print)(Analysed &)) {
  return [print](Job &job) {
    transform(print)(job);
    job.prints_code = false;
  };
}

void print_layout(Analysed &it) {
  Options options = it.options;
  options.sub_group_size = 0;
  outs() << choose_layout(it.order, options, 64).layout.describe() << ".\n";
}

void print_regions(Analysed &it) {
  const Regions regions = cut_at_barriers(it.item, it.barriers, it.options, it.space);
  outs() << regions.regions.size() << " regions, " << regions.state->getNumElements() - regions.regions.size()
         << " uniform values, " << it.space.group_bytes() << " bytes each"
         << (regions.may_diverge ? ", may diverge" : "") << ".\n";
}

void print_waiting(Analysed &it) {
  for (Function *helper : ir::helpers_of(it.item)) note_polling(*helper);
  outs() << (may_wait(it.item, true) ? "waits" : watching_loops(it.item).empty() ? "runs on" : "watches") << ".\n";
}

void print_patience(Analysed &it) {
  outs() << (surely_never_waits(it.item) ? "ends by itself" : "may not end") << ".\n";
}

void print_searches(Analysed &it) {
  for (const Loop *loop : it.order.loops()) outs() << "a stack of " << search_stack_elements(*loop, it.group) << ".\n";
}

void move_arrays(Analysed &it, bool interleaves) {
  prepare_helpers(it.item);
  if (interleaves)
    interleave_private_arrays(it.item, it.barriers, it.space);
  else
    move_private_arrays(it.item, it.barriers, it.space);
  connect_helpers(it.item);
}

void find_interior_of(Analysed &it) {
  it.options.sub_group_size = 0;
  const std::optional<Region::Interior> interior = find_interior(it.item, it.options, it.passes);
  outs() << (interior ? "; has an interior.\n" : "; has none.\n");
}

void refill(Analysed &it) {
  it.options.sub_group_size = 0;
  const Loop *loop = loop_to_refill(it.order, it.options);
  outs() << (loop ? "; refilled.\n" : "; left alone.\n");
  if (loop) refill_lanes(it.group, *loop);
}

void stage(Analysed &it) {
  it.options.sub_group_size = 0;
  outs() << (stage_rows(it.item, it.options, it.passes) ? "; staged.\n" : "; left alone.\n");
}

void widen_loops(Analysed &it) {
  Options options = it.options;
  options.sub_group_size = 0;
  Function *widened = widen_own_loops(it.item, options, it.passes);
  outs() << (widened ? "; widened.\n" : "; left alone.\n");
  if (widened) it.passes.run(*widened, "sroa,instsimplify,adce,simplifycfg");
}

void vectorise(Analysed &it) {
  Function &group = *build_group_function(it.item, it.options, it.passes).function;
  for (Function *function : ir::call_tree(group)) it.passes.run(*function, "sroa,early-cse,adce,simplifycfg");
}

} // namespace

Stages simd_stages() {
  return {
      {"shapes", report([](Analysed &it) { print_shapes(it.tile); })},
      {"plan", report([](Analysed &it) { print_plan(it.tile); })},
      {"groups", report([](Analysed &it) { print_groups(it.tile); })},
      {"layout", report(print_layout)},
      {"regions", report(print_regions)},
      {"shared-reads",
       report([](Analysed &it) { outs() << (rows_share_reads(it.order, it.options, 0) ? "shared\n" : "own\n"); })},
      {"waiting", report(print_waiting)},
      {"patience", report(print_patience)},
      {"searches", report(print_searches)},
      {"canonical", transform([](Analysed &) {})},
      {"anchor", transform([](Analysed &it) { anchor_addresses(it.item, it.options, it.passes); })},
      {"scalarise", transform([](Analysed &it) { scalarise(it.item, it.passes); })},
      {"private", transform([](Analysed &it) { move_arrays(it, true); })},
      {"scalar-private", transform([](Analysed &it) { move_arrays(it, false); })},
      {"clone", transform([](Analysed &it) { clone_with_helpers(it.item); })},
      {"strided-loops", transform([](Analysed &it) { step_strided_loops_together(it.group); })},
      {"best-elements", transform([](Analysed &it) { carry_best_elements(it.item); })},
      {"clamped-loops", transform([](Analysed &it) { unclamp_loops(it.item, it.options, it.passes); })},
      {"uniform-counts", transform([](Analysed &it) { count_trips_uniformly(it.group); })},
      {"separate-counters", transform([](Analysed &it) { separate_counters(it.barriers, it.group); })},
      {"rematerialise", transform([](Analysed &it) { rematerialise(it.barriers, it.group); })},
      {"full-tiles", transform([](Analysed &it) { add_full_tile_path(it.group); })},
      {"scalar-edges", transform([](Analysed &it) { split_off_edges(it.tile); })},
      {"chosen-loads", transform([](Analysed &it) { split_chosen_loads(it.tile); })},
      {"common-trips", transform([](Analysed &it) { peel_common_trips(it.tile); })},
      {"overlap", transform([](Analysed &it) { limit_region_overlap(it.group); })},
      {"shared-bases", on_each_function([](Function &function) { return share_address_bases(function, true); })},
      {"prefetch", transform([](Analysed &it) { add_prefetches(it.item, 0); })},
      {"stencil-prefetch", transform([](Analysed &it) { add_prefetches(it.item, 1 << 21); })},
      {"indirect-prefetch", transform([](Analysed &it) { prefetch_listed_accesses(it.item); })},
      {"sink", transform([](Analysed &it) { sink_surplus_broadcasts(it.item, 2); })},
      {"pad-triples", transform([](Analysed &it) { pad_triples(it.item); })},
      {"split-records", transform([](Analysed &it) { split_records(it.item); })},
      {"short-arithmetic", transform([](Analysed &it) { shorten_arithmetic(it.order); })},
      {"small-arrays", transform([](Analysed &it) { visit_all_elements(it.group); })},
      {"group-interior", transform(find_interior_of)},
      {"refill", transform(refill)},
      {"panels", transform([](Analysed &it) { keep_panels(it.tile, it.space); })},
      {"staged-rows", transform(stage)},
      {"own-loops", transform(widen_loops)},
      {"vectorise", transform(vectorise)},
  };
}

} // namespace runnel::test
