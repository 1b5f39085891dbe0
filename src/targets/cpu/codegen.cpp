#include "targets/cpu/codegen.h"

#include "ir/emission.h"
#include "ir/helpers.h"
#include "ir/llvm_errors.h"
#include "ir/portable_module.h"
#include "ir/spir.h"
#include "protocol/sub_groups.h"
#include "simd/analysis/decisions.h"
#include "simd/analysis/waiting.h"
#include "simd/group_function.h"
#include "simd/transform/indirect_prefetch.h"
#include "simd/transform/invariant_loads.h"
#include "simd/transform/prefetch.h"
#include "simd/transform/shared_bases.h"
#include "support/error.h"
#include "support/invariant.h"
#include "support/log.h"
#include "support/settings.h"
#include "targets/cpu/accumulators.h"
#include "targets/cpu/blind_outputs.h"
#include "targets/cpu/bundles.h"
#include "targets/cpu/conversions.h"
#include "targets/cpu/debug_description.h"
#include "targets/cpu/debuggable.h"
#include "targets/cpu/entry_function.h"
#include "targets/cpu/group_lanes.h"
#include "targets/cpu/guarded_stores.h"
#include "targets/cpu/host_target.h"
#include "targets/cpu/huge_blocks.h"
#include "targets/cpu/huge_functions.h"
#include "targets/cpu/instruction_set.h"
#include "targets/cpu/item_preparation.h"
#include "targets/cpu/item_signature.h"
#include "targets/cpu/pipelines.h"
#include "targets/cpu/primitives.h"
#include "targets/cpu/retarget.h"

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <chrono>

using namespace llvm;

namespace runnel::cpu {
namespace {

using ir::drop_unused;
using ir::Dumps;

/// A unit's module on its way to an object.
struct Job {
  ir::ErrorCollector errors;
  std::unique_ptr<TargetMachine> machine;
  std::unique_ptr<Module> module;

  Job(const compiler::Unit &unit, const compiler::KernelInfo *kernel, LLVMContext &context, bool optimise = true)
      : errors(context), machine(HostTarget::get().create_machine(optimise)) {
    load(unit, kernel, context);
  }

  void load(const compiler::Unit &unit, const compiler::KernelInfo *kernel, LLVMContext &context) {
    module = ir::load_kernel(unit, kernel, context);
    retarget(*module, *machine);
  }

  std::string finish() {
    std::string object = ir::emit_object(*module, *machine);
    errors.check();
    return object;
  }
};

HostTarget target_for(const compiler::KernelInfo &kernel) {
  HostTarget target = HostTarget::get();
  target.required_sub_group_size = compiler::sub_group_size_of(kernel, 0);
  return target;
}

simd::Options vectoriser_options(const LaunchFacts &facts) {
  const HostTarget &target = HostTarget::get();
  const auto own_order = [&](std::array<uint64_t, 3> sizes) {
    std::swap(sizes[0], sizes[ItemSignature::own_dimension(facts, 0)]);
    return sizes;
  };
  return {.target = target.simd,
          .local_size = own_order(facts.local_size),
          .local_multiple = own_order(facts.local_multiple),
          .local_limit = own_order(facts.global_size),
          .is_bundle = facts.bundled_dimension.has_value(),
          .forced_width = target.forced_width,
          .sub_group_size = sub_group_size(),
          .strategies = facts.attempt,
          .small_objects = facts.small,
          .thorough = facts.hot,
          .layout_seed = settings::layout_seed.number().value_or(0)};
}

bool says_nothing_of_width(const LaunchFacts &facts) { return !facts.local_size[0] && facts.local_multiple[0] == 1; }

CodeNeeds needs_of(const Item &item, const simd::GroupFunction &group, const LaunchFacts &facts) {
  CodeNeeds needs{item.local_bytes, group.fixed_bytes, group.bytes_per_item};
  needs.is_settled = group.is_settled;
  needs.prefers_tall_groups = group.prefers_tall_groups;
  needs.fibre_lanes = item.needs_fibres ? sub_group_size() : 0;
  needs.accumulators = item.accumulators;
  const auto need = [&](unsigned dimension, uint64_t size) {
    needs.vector_shape[dimension % 3] = std::max(needs.vector_shape[dimension % 3], size);
  };
  for (const simd::Layout &layout : group.layouts) {
    need(layout.column_dimension, layout.row_length());
    need(layout.row_dimension, layout.rows);
    needs.column_dimension = layout.column_dimension % 3;
  }
  for (const simd::Strategy rival : group.rivals) needs.attempts |= 1U << static_cast<unsigned>(rival);
  if (item.group_lanes) needs.groups_at_a_time = needs.vector_shape[0];
  if (facts.bundled_dimension) {
    needs.bundle = {*facts.bundled_dimension, facts.local_multiple[*facts.bundled_dimension], groups_per_bundle};
    needs.attempts |= 1U << static_cast<unsigned>(simd::Strategy::SingleGroups);
  }
  if (facts.flat_size) {
    needs.row_length = facts.global_size[0];
    needs.vector_shape = {needs.row_length * std::min(needs.vector_shape[1], largest_group / needs.row_length), 1, 1};
  }
  return needs;
}

/// 0 where the size is unknown.
uint64_t count_items(const LaunchFacts &facts) {
  return SaturatingMultiply(SaturatingMultiply(facts.global_size[0], facts.global_size[1]), facts.global_size[2]);
}

bool has_scalar_regions(const simd::GroupFunction &group) {
  return any_of(group.layouts, std::mem_fn(&simd::Layout::is_scalar));
}

bool is_all_scalar(const simd::GroupFunction &group) {
  return all_of(group.layouts, std::mem_fn(&simd::Layout::is_scalar));
}

/// Scalar code gains nothing from the width of its groups, and in a small launch threads would lack work for it.
std::optional<LaunchFacts> for_narrower_groups(const simd::GroupFunction &group, LaunchFacts facts) {
  constexpr uint64_t enough_for_any_machine = 2048;
  if (!is_all_scalar(group) || facts.uniform_groups || facts.bundled_dimension || facts.flat_size ||
      facts.local_size[0] == 1 || says_nothing_of_width(facts) || count_items(facts) == 0 ||
      count_items(facts) > enough_for_any_machine)
    return std::nullopt;
  facts.local_size[0] = 0;
  facts.local_multiple[0] = 1;
  return facts;
}

/// Makes the last changes that only a trial can judge, or offers them for one.
void speculate(Function &function, simd::GroupFunction &group, const simd::Options &options) {
  const auto make_or_offer = [&](simd::Strategy strategy, bool (*applies)(Function &), void (*make)(Function &)) {
    if (options.adds(strategy))
      make(function);
    else if (applies(function))
      group.rivals.push_back(strategy);
  };
  if (has_scalar_regions(group)) make_or_offer(simd::Strategy::Branchless, has_avoidable_branches, avoid_branches);
  make_or_offer(simd::Strategy::FetchListed, simd::has_listed_accesses, simd::prefetch_listed_accesses);
}

void polish(Function &function, simd::GroupFunction &group, const LaunchFacts &facts, const simd::Options &options,
            ir::PassRunner &passes) {
  if (!HostTarget::get().saturates_conversions) expand_saturating_conversions(function);
  const bool is_scalar = is_all_scalar(group);
  passes.run(function, pipelines::tidy_after_vectorising);
  // Later, LLVM would merge the ids of a tile's rows with other terms, and drop the flags that show them to be sums.
  if (options.thorough && !is_scalar) simd::share_address_bases(function, options.small_objects);
  passes.run(function,
             options.thorough || is_scalar ? pipelines::after_vectorising : pipelines::quickly_after_vectorising);
  simd::sink_surplus_broadcasts(function, options.target.vector_registers);
  if (is_scalar && options.forced_width != 1 && !has_huge_block(function))
    passes.run(function, pipelines::scalar_extras);
  if (options.thorough && simd::add_prefetches(function, count_items(facts), options.tries(simd::Strategy::NoFetching)))
    group.rivals.push_back(simd::Strategy::NoFetching);
  skip_idle_updates(function);
  instruction_set().polish(function, options, !is_scalar || group.has_widened_loops);
  if (has_scalar_regions(group)) unguard_swaps(function);
  if (options.thorough) speculate(function, group, options);
}

CodeNeeds optimise(Job &job, const compiler::Unit &unit, const compiler::KernelInfo &info, const LaunchFacts &facts,
                   const Dumps &dumps, simd::Decisions *decisions = nullptr) {
  const compiler::CodeOptions code = stepped_down(unit.options, facts.fallback);
  Module &module = *job.module;
  keep_only_lines(module);
  ir::PassRunner passes(job.machine.get());
  Function &kernel = *module.getFunction(info.name);
  // The functions in between describe nothing, so that their lines stay the kernel's own wherever they are inlined.
  DISubprogram *description = kernel.getSubprogram();
  Item item = prepare_item(kernel, code, info, facts, passes);
  dumps.write_ir(module, "item");

  simd::Options options = vectoriser_options(facts);
  options.small_objects &= code.optimise && !item.follows_stored_pointers;
  options.decisions = decisions;
  if (kernel.hasFnAttribute(ir::prefers_scalar_attribute) || !code.optimise || item.reuses_locals ||
      facts.fallback != compiler::Fallback::None)
    options.forced_width = 1;
  const auto start_again = [&](const LaunchFacts &other_facts) {
    job.load(unit, &info, module.getContext());
    if (decisions) *decisions = {};
    return optimise(job, unit, info, other_facts, dumps, decisions);
  };
  if (item.in_rows && options.adds(simd::Strategy::InRows)) return start_again(*item.in_rows);
  if (options.forced_width != 1 && !options.tries(simd::Strategy::SingleGroups) && !HostTarget::get().is_watched)
    if (const std::optional<LaunchFacts> bundle = bundled(*item.function, info, facts, options, passes))
      return start_again(*bundle);
  const bool is_self_contained =
      code.optimise && !item.follows_stored_pointers && !info.uses_printf && !unit.variable_bytes;
  const uint64_t blind_outputs = is_self_contained ? find_blind_outputs(*item.function, facts) : 0;
  const bool may_unlock = code.optimise && !item.needs_fibres && simd::surely_never_waits(*item.function);
  const bool locks_elsewhere = has_other_atomics(*item.function, item.accumulators);
  const std::optional<GroupLanes> lanes = options.forced_width || HostTarget::get().is_watched
                                              ? std::nullopt
                                              : consider_group_lanes(item, info, facts, options, passes);
  if (lanes && lanes->is_likely_to_gain != options.tries(simd::Strategy::OtherGroups)) {
    put_groups_in_lanes(item, lanes->dimension, info, facts, options, passes);
    dumps.write_ir(module, "item");
  }
  simd::GroupFunction group = simd::build_group_function(*item.function, options, passes);
  if (const std::optional<LaunchFacts> narrower = for_narrower_groups(group, facts)) return start_again(*narrower);
  invariant(!item.group_lanes || group.bytes_per_item == 0, "groups in lanes need memory only for a tile");
  if (item.in_rows) group.rivals.push_back(simd::Strategy::InRows);
  if (lanes) group.rivals.push_back(simd::Strategy::OtherGroups);
  for (const auto [index, layout] : enumerate(group.layouts))
    log("kernel {}{}, region {}: {}{}", info.name,
        !code.optimise ? " (unoptimised)"
        : facts.hot    ? fmt::format(" (hot, attempt {})", facts.attempt)
                       : "",
        index, layout.describe(),
        group.has_widened_loops   ? ", with its own loops in lanes"
        : facts.bundled_dimension ? ", in bundles of groups"
        : facts.flat_size         ? fmt::format(", in rows of {}", facts.global_size[0])
        : item.group_lanes        ? ", with a group in each lane"
                                  : "");
  ir::verify(*group.function, "the vectoriser");

  Function &entry = *build_entry(*group.function, kernel, info, item, facts);
  entry.setSubprogram(description);
  drop_unused(module);
  for (Function &function : module) lower_primitives(function);
  ir::drop_unused_parameters(module);
  for (Function *function : ir::call_tree(entry)) split_huge_function(*function, options.budget().function_blocks);
  for (Function *function : ir::call_tree(entry)) {
    if (function != &entry) prepare_stack_frame(*function);
    if (code.optimise) polish(*function, group, facts, options, passes);
    if (may_unlock && function == &entry) unlock_when_alone(entry);
    instruction_set().finish(*function);
    cut_huge_blocks(*function);
    ir::PassRunner::verify_after("the lowering for the CPU", *function);
  }
  drop_unused(module);
  for (const GlobalVariable &variable : module.globals())
    invariant(variable.getAddressSpace() != spir::Local, "local variables have moved to the arena");
  if (!facts.hot) ir::mark_for_quick_emission(module);
  CodeNeeds needs = needs_of(item, group, facts);
  needs.blind_outputs = blind_outputs;
  needs.has_other_atomics = locks_elsewhere;
  // The lines that a small launch prints stay in order.
  needs.takes_any_width = says_nothing_of_width(facts) && !info.uses_printf;
  using enum CodeNeeds::Atomics;
  needs.atomics = !has_locked_atomics(module) ? None : may_unlock ? Unlockable : Locked;
  return needs;
}

CodeNeeds leave_as_written(Module &module, const compiler::Unit &unit, const compiler::KernelInfo &info,
                           const LaunchFacts &facts) {
  facts.for_debugger ? prepare_for_debugger(module) : keep_only_lines(module);
  for (Function &function : module) fix_semantics(function, unit.options);
  const CodeNeeds needs = make_debuggable(module, info);
  for (Function &function : module) instruction_set().finish(function);
  drop_unused(module);
  return needs;
}

KernelCode generate(const compiler::Unit &unit, const compiler::KernelInfo &info, LaunchFacts facts) {
  const HostTarget target = target_for(info);
  const TargetScope scope(target);
  LLVMContext context;
  Job job(unit, &info, context, stepped_down(unit.options, facts.fallback).optimise && !facts.debuggable);
  if (!facts.hot && job.module->getFunction(info.name)->hasFnAttribute(ir::starts_unoptimised_attribute)) {
    facts.fallback = compiler::Fallback::Unoptimised;
    job.machine = HostTarget::get().create_machine(false);
  }
  // The inquiry into a crash must not overwrite the files of the code that crashed.
  const bool is_inquiry = facts.debuggable && !facts.for_debugger;
  const Dumps dumps(unit.options, info.name);
  const CodeNeeds needs =
      facts.debuggable ? leave_as_written(*job.module, unit, info, facts) : optimise(job, unit, info, facts, dumps);
  if (!is_inquiry) {
    dumps.write_ir(*job.module, "cpu");
    dumps.write_assembly(*job.module, *job.machine);
  }
  const uint64_t dumped = job.errors.frame_bytes();
  KernelCode code{job.finish(), needs};
  if (!facts.debuggable) code.needs.stack_bytes = job.errors.frame_bytes() - dumped;
  return code;
}

} // namespace

KernelCode generate_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const LaunchFacts &facts) {
  KernelCode code;
  const auto start = std::chrono::steady_clock::now();
  try {
    code = generate(unit, kernel, facts);
  } catch (const std::logic_error &fault) {
    internal_error(fmt::format("in kernel {}, {}", kernel.name, fault.what()));
  }
  code.needs.compile_nanoseconds = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  return code;
}

std::string generate_variables(const compiler::Unit &unit) {
  LLVMContext context;
  return Job(unit, nullptr, context).finish();
}

unsigned count_instructions(const compiler::Unit &unit, const compiler::KernelInfo &kernel) {
  LLVMContext context;
  const ir::ErrorCollector errors(context);
  return ir::load_kernel(unit, &kernel, context)->getInstructionCount();
}

std::unique_ptr<Module> lower_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel,
                                     const LaunchFacts &facts, LLVMContext &context, simd::Decisions &decisions) {
  const HostTarget target = target_for(kernel);
  const TargetScope scope(target);
  Job job(unit, &kernel, context);
  optimise(job, unit, kernel, facts, Dumps(unit.options, kernel.name), &decisions);
  job.errors.check();
  return std::move(job.module);
}

} // namespace runnel::cpu
