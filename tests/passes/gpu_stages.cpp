// The stages of src/targets/gpu and src/targets/nvptx, for sm_80 and a simple grid in one dimension.
#include "ir/reducible_loops.h"
#include "stages.h"
#include "targets/gpu/address_spaces.h"
#include "targets/gpu/block_moves.h"
#include "targets/gpu/branching_loops.h"
#include "targets/gpu/clang_math.h"
#include "targets/gpu/data.h"
#include "targets/gpu/entry_function.h"
#include "targets/gpu/guards.h"
#include "targets/gpu/item_function.h"
#include "targets/gpu/optimiser.h"
#include "targets/gpu/reading_loops.h"
#include "targets/gpu/row_vectors.h"
#include "targets/gpu/vector_indices.h"
#include "targets/nvptx/adaptations.h"
#include "targets/nvptx/conversions.h"
#include "targets/nvptx/pinned_flags.h"
#include "targets/nvptx/ptx_target.h"
#include "targets/nvptx/reconvergence.h"
#include "targets/nvptx/shared_divisors.h"
#include "targets/nvptx/wrapping_loops.h"

#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::test {
namespace {

std::unique_ptr<gpu::Target> make_target() { return cuda::make_target("sm_80"); }

/// No two of the kernel's buffers overlap.
void build_entry(Job &job) {
  const std::unique_ptr<gpu::Target> target = make_target();
  const compiler::KernelInfo info = job.describe_kernel();
  gpu::Facts facts{.dimensions = 1, .simple_grid = true, .free_groups = true, .guarded = job.setting("guarded") != 0};
  for (const compiler::ArgumentInfo &argument : info.arguments)
    facts.distinct.push_back(argument.kind == compiler::ArgumentKind::Buffer);
  const gpu::Subject subject{info, facts, *target};
  Function &item = *gpu::build_item(job.kernel(), subject, {}, job.passes).function;
  gpu::mark_private_buffers(item, subject);
  Function &entry = gpu::build_entry(item, {}, subject);
  if (facts.guarded) gpu::guard_accesses(entry, subject);
  outs() << "; " << gpu::extract_constants(entry, subject, {}).size << " bytes of constants.\n";
}

/// The position is the first parameter.
void interleave(Job &job) {
  for (Function *item : job.bodies())
    outs() << "; " << item->getName() << ": " << gpu::interleave(*item, 0, 32, {}).count << " at a time.\n";
}

/// The position is the first parameter.
void move_rows(Job &job) {
  for (Function *item : job.bodies())
    gpu::move_rows_in_vectors(*item, gpu::RowLoops::All, {{item->getArg(0)}}, false, {}, job.passes);
}

void optimise(Job &job) {
  for (Function *item : job.bodies()) gpu::optimise(*item, {}, job.passes);
}

void unroll_reading_loops(Job &job) {
  for (Function *entry : job.bodies()) gpu::unroll_reading_loops(*entry, {}, job.passes);
}

void drop_dead_stores(Job &job) {
  for (Function *entry : job.bodies()) gpu::drop_dead_stores(*entry, job.passes);
}

void make_loops_reducible(Job &job) {
  for (Function *entry : job.bodies()) ir::make_loops_reducible(*entry, job.passes);
}

void print_ptx(Job &job) {
  const std::unique_ptr<gpu::Target> target = make_target();
  job.module.setTargetTriple(target->machine().getTargetTriple());
  job.module.setDataLayout(target->machine().createDataLayout());
  outs() << target->emit(job.module);
  job.prints_code = false;
}

} // namespace

Stages gpu_stages() {
  return {
      {"gpu-address-spaces", [](Job &job) { gpu::renumber_address_spaces(job.module, *make_target(), false); }},
      {"gpu-null-tests", on_each_function(gpu::settle_null_tests)},
      {"gpu-block-moves", on_each_function(gpu::expand_block_moves)},
      {"gpu-clang-math", on_module(gpu::redirect_clang_math)},
      {"gpu-entry", build_entry},
      {"gpu-interleave", interleave},
      {"gpu-optimise", optimise},
      {"gpu-reading-loops", unroll_reading_loops},
      {"gpu-branching-loops", on_each_function([](Function &function) { gpu::mark_branching_loops(function, {}); })},
      {"gpu-rows", move_rows},
      {"gpu-dead-stores", drop_dead_stores},
      {"gpu-vector-indices", on_each_function(gpu::choose_elements_in_registers)},
      {"gpu-reducible", make_loops_reducible},
      {"nvptx-special-functions", [](Job &job) { cuda::use_special_function_unit(job.module, {}); }},
      {"nvptx-local-fences", on_module(cuda::narrow_local_fences)},
      {"nvptx-atomics", on_each_function(cuda::order_atomics)},
      {"nvptx-wrapping-indices", on_each_function(cuda::protect_wrapping_indices)},
      {"nvptx-wrapping-loops", on_each_function(cuda::keep_wrapping_loops_rolled)},
      {"nvptx-subnormal-halves", on_each_function(cuda::keep_subnormal_halves)},
      {"nvptx-inline-assembly", on_module(cuda::type_inline_assembly)},
      {"nvptx-parameters", on_each_function(cuda::keep_parameters_in_registers)},
      {"nvptx-flags", on_each_function(cuda::pin_flags)},
      {"nvptx-tethers", on_each_function(cuda::lower_tethers)},
      {"nvptx-narrow-integers", on_each_function(cuda::convert_narrow_integers_by_addition)},
      {"nvptx-saturate", on_each_function(cuda::saturate_in_hardware)},
      {"nvptx-shared-divisors", on_each_function(cuda::share_divisors)},
      {"nvptx-place-reconvergence", on_module(cuda::place_reconvergence_points)},
      {"nvptx-lower-reconvergence", on_each_function(cuda::lower_reconvergence_points)},
      {"ptx", print_ptx},
  };
}

} // namespace runnel::test
