#include "simd/group_function.h"

#include "simd/analysis/cost_model.h"
#include "simd/analysis/layout_choice.h"
#include "simd/item_function.h"
#include "simd/region_driver.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/full_tiles.h"
#include "simd/transform/private_arrays.h"
#include "simd/transform/scalarise.h"
#include "simd/transform/strided_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr StringRef tidy = "early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),adce";

/// An item function that is ready to be cut.
struct Form {
  Function *item;
  PrivateSpace space;
  Barriers barriers;
  bool is_scalarised = false;
  bool other_form_is_close = false;

  void settle(PassRunner &passes) {
    make_canonical(*item, passes);
    barriers = isolate_barriers(*item);
  }
};

Form scalar_form(Function &item, PassRunner &passes) {
  Form form{&item, PrivateSpace(1)};
  form.settle(passes);
  move_private_arrays(item, form.barriers, form.space);
  return form;
}

/// Large private arrays make for narrow tiles, so that a tile's memory stays modest.
unsigned tile_capacity(const Function &item, const Options &options) {
  constexpr uint64_t most_bytes = 4 << 20;
  const uint64_t fitting = bit_floor(most_bytes / std::max<uint64_t>(private_array_bytes(item), 1));
  return std::clamp<uint64_t>(fitting, std::max(options.sub_group_size, 2U), 256);
}

Form vector_form(Function &item, const Options &options, PassRunner &passes) {
  scalarise(item, passes);
  passes.run(item, "sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>");
  Form form{&item, PrivateSpace(tile_capacity(item, options)), {}, true};
  form.settle(passes);
  if (private_array_bytes(item) != 0 || any_of(item.getEntryBlock(), IsaPred<AllocaInst>)) {
    interleave_private_arrays(item, form.barriers, form.space);
    passes.run(item, tidy);
    form.settle(passes);
  }
  return form;
}

constexpr uint64_t largest_scalarised = 150'000;

uint64_t scalarised_size(const Function &item) {
  uint64_t size = 0;
  for (const Instruction &instruction : instructions(item)) {
    const auto *vector = dyn_cast<FixedVectorType>(instruction.getType());
    // Wide vectors fill the registers as they are, so splitting them is worth less compile time.
    size += !vector ? 0 : vector->getNumElements() * (vector->getNumElements() >= 8 ? 10 : 1);
  }
  return size;
}

bool has_collectives(const Function &item) {
  return any_of(instructions(item), [](const Instruction &instruction) {
    return is_contained({Primitive::SubGroupBarrier, Primitive::Ballot, Primitive::Shuffle, Primitive::Combine},
                        primitive_of(instruction));
  });
}

bool must_be_vector(const Options &options) { return options.sub_group_size > 1 || options.forced_width > 1; }

Form choose_form(Function &item, const Options &options, PassRunner &passes) {
  make_canonical(item, passes);
  const bool is_one_item = options.local_size == std::array<uint64_t, 3>{1, 1, 1};
  const BlockOrder order(item);
  if (options.thorough && !is_one_item && !options.sub_group_size && options.forced_width != 1)
    step_strided_loops_together(ShapeAnalysis(order, options));
  if (options.sub_group_size <= 1 && (options.forced_width == 1 || is_one_item ||
                                      scalarised_size(item) > largest_scalarised || may_wait_for_others(order)))
    return scalar_form(item, passes);
  if (must_be_vector(options)) return vector_form(item, options, passes);

  const double cost = scalar_cost(ShapeAnalysis(order, options));
  ValueToValueMapTy copies;
  Form vector = vector_form(*CloneFunction(&item, copies), options, passes);
  const double gain = cost / choose_layout(BlockOrder(*vector.item), options, vector.space.tile_capacity()).cost;
  const bool keeps_vector = (gain > 1) != (options.strategy == Strategy::OtherForm);
  (keeps_vector ? &item : vector.item)->eraseFromParent();
  Form form = keeps_vector ? std::move(vector) : scalar_form(item, passes);
  form.other_form_is_close = gain > 0.4 && gain < 3;
  return form;
}

std::vector<Strategy> rivals_of(const Form &form, ArrayRef<Layout> layouts, const Options &options) {
  std::vector<Strategy> rivals;
  if (form.other_form_is_close) rivals.push_back(Strategy::OtherForm);
  if (options.forced_width || !form.is_scalarised) return rivals;
  if (any_of(layouts, [](const Layout &layout) { return layout.parts() > 1; })) rivals.push_back(Strategy::FewerParts);
  if (all_of(layouts, [](const Layout &layout) { return layout.parts() < 16; })) rivals.push_back(Strategy::MoreParts);
  return rivals;
}

} // namespace

GroupFunction build_group_function(Function &item, Options options, PassRunner &passes) {
  if (!has_collectives(item)) options.sub_group_size = 0;
  const std::string name = (item.getName() + ".group").str();
  Form form = choose_form(item, options, passes);
  const Regions regions = cut_at_barriers(*form.item, form.barriers, options, form.space);

  GroupFunction group;
  for (const Region &region : regions.regions) {
    if (regions.regions.size() > 1) passes.run(*region.function, tidy);
    make_canonical(*region.function, passes);
    Layout layout;
    if (form.is_scalarised) {
      if (options.thorough && add_full_tile_path(ShapeAnalysis(BlockOrder(*region.function), options)))
        make_canonical(*region.function, passes);
      const BlockOrder order(*region.function);
      const CostedLayout best = choose_layout(order, options, form.space.tile_capacity());
      if (must_be_vector(options) || regions.regions.size() == 1 || options.strategy == Strategy::OtherForm ||
          best.cost < scalar_cost(ShapeAnalysis(order, options)))
        layout = best.layout;
    }
    group.layouts.push_back(layout);
  }
  group.rivals = rivals_of(form, group.layouts, options);
  group.function = drive_regions(regions, group.layouts, options, form.space, name);
  group.bytes_per_item = form.space.group_bytes();
  group.fixed_bytes = form.space.tile_bytes() + group.bytes_per_item * most_pitch_padding;
  return group;
}

} // namespace runnel::simd
