// The stages of src/targets/cpu, for x86-64-v3, with wide=1 for x86-64-v4, or with arm=1 for neoverse-v2.
#include "simd/group_function.h"
#include "stages.h"
#include "targets/cpu/aarch64/memory_order.h"
#include "targets/cpu/aarch64/word_masks.h"
#include "targets/cpu/conversions.h"
#include "targets/cpu/debuggable.h"
#include "targets/cpu/entry_function.h"
#include "targets/cpu/excess_precision.h"
#include "targets/cpu/guarded_stores.h"
#include "targets/cpu/host_target.h"
#include "targets/cpu/huge_blocks.h"
#include "targets/cpu/huge_functions.h"
#include "targets/cpu/memory_classes.h"
#include "targets/cpu/primitives.h"
#include "targets/cpu/retarget.h"
#include "targets/cpu/waiting_loops.h"
#include "targets/cpu/x86/extremes.h"
#include "targets/cpu/x86/mask_faults.h"
#include "targets/cpu/x86/masked_counts.h"
#include "targets/cpu/x86/ternary_logic.h"
#include "targets/cpu/x86/wide_masks.h"

#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::test {
namespace {

/// Of the kernel's buffers, only the first overlaps no other.
cpu::LaunchFacts facts_of(const Job &job) {
  cpu::LaunchFacts facts{.local_size = {job.setting("group"), 1, 1}, .no_global_offset = true, .small = true};
  if (job.setting("lone")) facts.merged_size = {1, 1, 1};
  for (const Argument &parameter : job.kernel().args()) facts.distinct.push_back(parameter.getArgNo() == 0);
  return facts;
}

cpu::Item build_item(Job &job) {
  return cpu::build_item(job.kernel(), job.describe_kernel(), facts_of(job), job.passes);
}

void build_entry(Job &job) {
  const cpu::Item item = build_item(job);
  const cpu::LaunchFacts facts = facts_of(job);
  const simd::Options options{.target = cpu::HostTarget::get().simd, .local_size = facts.local_size, .forced_width = 1};
  Function &group = *simd::build_group_function(*item.function, options, job.passes).function;
  cpu::build_entry(group, job.kernel(), job.describe_kernel(), item, facts);
}

void classify_memory(Job &job) {
  cpu::classify_memory(job.function("kernel.item"), job.describe_kernel(), facts_of(job));
}

void split_huge_functions(Job &job) {
  for (Function *function : job.bodies()) cpu::split_huge_function(*function, job.setting("blocks"));
}

Stage for_named_cpu(const Stage &stage) {
  return [stage](Job &job) {
    cpu::HostTarget target = cpu::HostTarget::named(job.setting("arm")    ? "neoverse-v2"
                                                    : job.setting("wide") ? "x86-64-v4"
                                                                          : "x86-64-v3")
                                 .value_or(cpu::HostTarget{});
    target.forced_width = 0;
    target.is_watched = false;
    const cpu::TargetScope scope(target);
    stage(job);
  };
}

} // namespace

Stages cpu_stages() {
  Stages stages{
      {"cpu-retarget", [](Job &job) { cpu::retarget(job.module, *cpu::HostTarget::get().create_machine(true)); }},
      {"cpu-item", build_item},
      {"cpu-entry", build_entry},
      {"cpu-debuggable", [](Job &job) { cpu::make_debuggable(job.module, job.describe_kernel()); }},
      {"cpu-memory-classes", classify_memory},
      {"cpu-waiting-loops", [](Job &job) { cpu::yield_in_waiting_loops(job.function("kernel.item")); }},
      {"cpu-conversions", on_each_function(cpu::expand_saturating_conversions)},
      {"cpu-excess-precision", on_each_function(cpu::keep_halves_in_floats)},
      {"cpu-guarded-stores", on_each_function(cpu::avoid_branches)},
      {"cpu-huge-blocks", on_each_function(cpu::cut_huge_blocks)},
      {"cpu-huge-functions", split_huge_functions},
      {"cpu-ternary-logic", on_each_function(cpu::form_ternary_logic)},
      {"cpu-extremes", on_each_function([](Function &function) {
         cpu::screen_extremes_for_nans(function);
         cpu::simplify_extremes(function, false);
       })},
      {"cpu-masked-counts", on_each_function(cpu::mask_counts)},
      {"cpu-primitives", on_each_function(cpu::lower_primitives)},
      {"cpu-mask-faults", on_each_function(cpu::avoid_mask_faults)},
      {"cpu-memory-order", on_each_function(cpu::strengthen_memory_order)},
      {"cpu-word-masks", on_each_function(cpu::keep_masks_in_words)},
      {"cpu-wide-masks", on_each_function(cpu::widen_masks)},
  };
  for (auto &stage : stages) stage.second = for_named_cpu(stage.second);
  return stages;
}

} // namespace runnel::test
