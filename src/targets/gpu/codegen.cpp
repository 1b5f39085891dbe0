#include "targets/gpu/codegen.h"

#include "ir/debug_info.h"
#include "ir/defined_behaviour.h"
#include "ir/emission.h"
#include "ir/helpers.h"
#include "ir/llvm_errors.h"
#include "ir/portable_module.h"
#include "ir/reducible_loops.h"
#include "ir/semantics.h"
#include "ir/symbol_graph.h"
#include "ir/trip_counts.h"
#include "simd/transform/shared_bases.h"
#include "support/error.h"
#include "support/settings.h"
#include "targets/gpu/address_spaces.h"
#include "targets/gpu/array_margins.h"
#include "targets/gpu/block_moves.h"
#include "targets/gpu/branching_loops.h"
#include "targets/gpu/clang_math.h"
#include "targets/gpu/data.h"
#include "targets/gpu/entry_function.h"
#include "targets/gpu/guards.h"
#include "targets/gpu/item_function.h"
#include "targets/gpu/lone_items.h"
#include "targets/gpu/optimiser.h"
#include "targets/gpu/polling.h"
#include "targets/gpu/primitives.h"
#include "targets/gpu/reading_loops.h"
#include "targets/gpu/row_vectors.h"
#include "targets/gpu/shared_stacks.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

Variables variables_of(const compiler::Unit &unit) {
  LLVMContext context;
  return unit.variable_bytes ? lay_out_variables(*ir::load_kernel(unit, nullptr, context)) : Variables{};
}

void retarget(Module &module, const compiler::CodeOptions &options, Target &target, bool local_is_private,
              ir::PassRunner &passes) {
  ir::drop_all_but_lines(module);
  redirect_clang_math(module);
  link_gpu_primitives(module);
  ir::define_behaviour(module);
  renumber_address_spaces(module, target, local_is_private);
  module.setTargetTriple(target.machine().getTargetTriple());
  module.setDataLayout(target.machine().createDataLayout());
  for (Function &function : module) {
    if (function.isIntrinsic()) continue;
    ir::make_plain(function);
    if (function.isDeclaration()) continue;
    function.setDoesNotThrow();
    function.removeFnAttr(Attribute::OptimizeNone);
    if (options.flush_denormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    ir::fix_semantics(function, options,
                      {.has_fma = true, .sub_group_size = target.sub_group_size(), .has_half_fma = true});
  }
  target.adapt(module, options);
  for (Function &function : module)
    if (!function.isDeclaration() && options.optimise) {
      tidy(function, passes);
      ir::freeze_loads(function);
    }
}

void verify(const Module &module) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(module, &stream)) throw std::logic_error("the lowering made invalid code: " + faults);
}

bool has_loops(const Function *function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> back_edges;
  FindFunctionBackedges(*function, back_edges);
  return !back_edges.empty();
}

/// As in a search, whose length nothing foretells.
bool has_uncounted_loops(Function *function) {
  ir::TripCounts counts(*function);
  return any_of(counts.loops.getLoopsInPreorder(),
                [&](const Loop *loop) { return !counts.evolution.hasLoopInvariantBackedgeTakenCount(loop); });
}

uint64_t private_bytes_of(Function &entry) {
  uint64_t bytes = 0;
  for (const Function *function : ir::call_tree(entry))
    for (const Instruction &instruction : function->getEntryBlock())
      if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
        bytes += variable->getAllocationSize(entry.getDataLayout()).value_or(TypeSize::getZero());
  return bytes;
}

ThreadIds thread_ids(Function &item, const Subject &subject) {
  const Facts &facts = subject.facts;
  const unsigned along = facts.local_size[0] == 1 && facts.local_size[1] > 1;
  const auto position = [&](unsigned dimension) { return item.getArg(item.arg_size() - 3 + dimension); };
  ThreadIds ids{{position(along)}, facts.may_interleave ? position(facts.dimensions - 1) : nullptr};
  IRBuilder<> builder(&item.getEntryBlock().front());
  auto *sample = cast<CallInst>(subject.target.read(builder, Target::Register::LocalId, along));
  const Function *local_id = sample->getCalledFunction();
  sample->eraseFromParent();
  for (Instruction &call : instructions(item))
    if (isa<CallInst>(call) && cast<CallInst>(call).getCalledFunction() == local_id) ids.across.push_back(&call);
  return ids;
}

Tuning tuning_for(const Subject &subject) {
  Tuning tuning = subject.target.tuning();
  if (subject.facts.tries(Strategy::LessUnrolling)) tuning.unrolled_loop = tuning.lightly_unrolled_loop;
  if (subject.facts.tries(Strategy::MoreUnrolling)) tuning.fewest_trips_in_flight /= 2;
  if (subject.facts.tries(Strategy::MoreItems)) tuning.most_items *= 2;
  if (subject.facts.lone_threads) { // Registers are then free.
    tuning.trips_in_flight *= 2;
    tuning.words_in_flight *= 2;
  }
  return tuning;
}

/// Returns a bit for each Strategy that would make a difference here.
unsigned optimise_item(Function &item, const Subject &subject, const Tuning &tuning, ir::PassRunner &passes) {
  const Facts &facts = subject.facts;
  optimise_helpers(item, tuning, passes);
  simplify(item, passes);
  mark_private_buffers(item, subject);
  unsigned rivals = 0;
  const auto move_rows = [&](RowLoops which) {
    if (facts.small && !facts.guarded && !facts.lone_threads && !facts.tries(Strategy::PlainRows) &&
        move_rows_in_vectors(item, which, thread_ids(item, subject), facts.few_threads, tuning, passes))
      rivals |= bit_of(Strategy::PlainRows);
  };
  if (optimise(item, tuning, passes, [&] { move_rows(RowLoops::LongAndMisaligned); }) == Unrolling::Heavy)
    rivals |= bit_of(Strategy::LessUnrolling);
  move_rows(RowLoops::All);
  return rivals;
}

/// Returns its rivals likewise.
unsigned unroll_and_polish(Function &function, const Facts &facts, const Tuning &tuning, ir::PassRunner &passes) {
  unsigned rivals = 0;
  if (facts.few_threads || facts.tries(Strategy::MoreUnrolling))
    unroll_reading_loops(function, tuning, passes);
  else if (has_reading_loops(function))
    rivals |= bit_of(Strategy::MoreUnrolling);
  if (facts.tries(Strategy::UnrolledBranches))
    mark_branching_loops(function, tuning);
  else if (has_branching_loops(function, tuning))
    rivals |= bit_of(Strategy::UnrolledBranches);
  polish(function, passes);
  if (facts.small && !facts.guarded && simd::share_address_bases(function, true)) drop_dead_stores(function, passes);
  return rivals;
}

uint64_t thin_waves(const Facts &facts) {
  if (!facts.tries(Strategy::ThinWarps)) return 0;
  return facts.tries(Strategy::ThinnerWarps) ? 4 : 1;
}

/// Those that the finished code shows.
unsigned rivals_of(const KernelCode &code, const Facts &facts) {
  unsigned rivals = 0;
  if (code.stack_bytes) rivals |= bit_of(Strategy::PrivateStacks);
  if (code.items_per_thread > 1) rivals |= bit_of(Strategy::MoreItems);
  if (code.has_loops) rivals |= bit_of(Strategy::OtherRegisters);
  if (facts.free_groups && !facts.few_threads && !code.thin_waves && !code.needs_own_blocks && !code.stack_bytes)
    rivals |= bit_of(Strategy::LargeBlocks);
  return rivals;
}

/// Fills in all of `code` but its assembly and its private bytes.
std::unique_ptr<Module> lower(const compiler::Unit &unit, const Subject &subject, Target &target, LLVMContext &context,
                              KernelCode &code) {
  const ir::ErrorCollector errors(context);
  std::unique_ptr<Module> module = ir::load_kernel(unit, &subject.info, context);
  ir::PassRunner passes(&target.machine());
  const compiler::CodeOptions options = stepped_down(unit.options, subject.facts.fallback);
  const bool local_is_private = subject.facts.lone_items && mark_locals_for_privatising(*module);
  const bool needs_own_blocks = subject.facts.lone_items && !local_is_private;
  retarget(*module, options, target, local_is_private, passes);

  const Item item = build_item(*module->getFunction(subject.info.name), subject, options, passes);
  const bool optimises = options.optimise;
  const Facts &facts = subject.facts;
  const Tuning tuning = tuning_for(subject);
  unsigned rivals = optimises ? optimise_item(*item.function, subject, tuning, passes) : 0;
  const unsigned last_position = item.function->arg_size() - 3 + facts.dimensions - 1;
  const Interleaved several = optimises && facts.may_interleave && !needs_own_blocks
                                  ? interleave(*item.function, last_position, interleave_stride(subject), tuning)
                                  : Interleaved{};
  Function &entry = build_entry(*item.function, several, subject);
  ir::drop_unused_parameters(*module);
  for (Function *function : ir::call_tree(entry)) expand_block_moves(*function);
  const Stacks stacks = optimises && !needs_own_blocks && !facts.tries(Strategy::PrivateStacks)
                            ? move_stacks_to_local_memory(entry, subject)
                            : Stacks{};
  for (Function *function : ir::call_tree(entry)) {
    if (optimises) rivals |= unroll_and_polish(*function, facts, tuning, passes);
    // Even unoptimised: around a loop with two entries, NVIDIA's assembler lets a warp reach a barrier in parts.
    ir::make_loops_reducible(*function, passes);
  }
  const bool may_thin = optimises && facts.free_groups && !facts.may_interleave && !needs_own_blocks &&
                        !may_poll_other_groups(entry, target);
  if (may_thin && any_of(ir::call_tree(entry), has_uncounted_loops)) rivals |= bit_of(Strategy::ThinWarps);
  if (facts.guarded) guard_accesses(entry, subject);
  target.machine().setOptLevel(optimises ? CodeGenOptLevel::Aggressive : CodeGenOptLevel::None);

  code = {.symbol = entry.getName().str(),
          .constants = extract_constants(entry, subject, variables_of(unit)),
          .dynamic_local_bytes = item.dynamic_local_bytes,
          .stack_bytes = stacks.bytes,
          .stacked_array_bytes = stacks.array_bytes,
          .items_per_thread = several.count,
          .needs_own_blocks = needs_own_blocks,
          .has_loops = any_of(ir::call_tree(entry), has_loops),
          .thin_waves = may_thin ? thin_waves(facts) : 0};
  if (optimises) code.rivals = rivals | rivals_of(code, facts);
  report_progress(entry, subject);
  for (Function &function : *module) target.finish(function);
  ir::drop_unused(*module);
  verify(*module);
  errors.check();
  return module;
}

KernelCode generate(const compiler::Unit &unit, const compiler::KernelInfo &kernel, Facts facts, Target &target) {
  if (const auto seed = settings::layout_seed.number())
    for (const unsigned byte : {0, 1})
      facts.attempt ^= unsigned{unit.digest[(*seed + byte) % unit.digest.size()]} << 8 * byte;
  const bool has_large_blocks = facts.free_groups && facts.tries(Strategy::LargeBlocks);
  if (has_large_blocks) facts.largest_group = target.tuning().large_block;
  const Subject subject{kernel, facts, target};
  LLVMContext context;
  KernelCode code;
  const std::unique_ptr<Module> module = lower(unit, subject, target, context, code);
  if (has_large_blocks) code.block_threads = facts.largest_group;
  add_array_margins(*module);
  code.private_bytes = private_bytes_of(*module->getFunction(code.symbol));
  const ir::ErrorCollector errors(context);
  const ir::Dumps dumps(unit.options, subject.info.name);
  dumps.write_ir(*module, "gpu");
  code.assembly = target.emit(*module);
  errors.check();
  dumps.write(target.extension(), code.assembly);
  return code;
}

} // namespace

KernelCode generate_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const Facts &facts,
                           Target &target) {
  KernelCode code;
  try {
    code = generate(unit, kernel, facts, target);
  } catch (const std::logic_error &fault) {
    internal_error(fmt::format("in kernel {}, {}", kernel.name, fault.what()));
  }
  return code;
}

std::unique_ptr<Module> lower_kernel(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const Facts &facts,
                                     Target &target, LLVMContext &context, KernelCode &code) {
  return lower(unit, {kernel, facts, target}, target, context, code);
}

Data generate_variables(const compiler::Unit &unit) { return variables_of(unit).data; }

bool has_inline_assembly(const compiler::Unit &unit) {
  bool found = false;
  LLVMContext context;
  const std::unique_ptr<Module> module = ir::load_lazily(unit, context);
  ir::check_loaded(module->materializeAll());
  for (const Function &function : *module)
    for (const Instruction &instruction : instructions(function))
      found |= isa<CallInst>(instruction) && cast<CallInst>(instruction).isInlineAsm();
  return found;
}

} // namespace runnel::gpu
