// The stages of src/ir. A helper has the attribute "runnel-helper".
#include "ir/argument_promotion.h"
#include "ir/array_loops.h"
#include "ir/atomic_idioms.h"
#include "ir/builtin_linking.h"
#include "ir/code_size.h"
#include "ir/common_stores.h"
#include "ir/counted_exits.h"
#include "ir/debug_info.h"
#include "ir/defined_behaviour.h"
#include "ir/extended_counters.h"
#include "ir/helper_context.h"
#include "ir/helpers.h"
#include "ir/inlining.h"
#include "ir/opaque_types.h"
#include "ir/printf_lowering.h"
#include "ir/reducible_loops.h"
#include "ir/scope_exits.h"
#include "ir/semantics.h"
#include "ir/spir.h"
#include "ir/tethers.h"
#include "stages.h"

using namespace llvm;

namespace runnel::test {
namespace {

void print_sizes(Job &job) {
  job.prints_code = false;
  for (Function *function : job.bodies()) {
    const ir::CodeSize size = ir::CodeSize::of(*function);
    outs() << function->getName() << ": " << size.instructions;
    for (const auto &[callee, count] : size.calls) outs() << ", " << count << " of " << callee->getName();
    outs() << ".\n";
  }
}

void print_helpers(Job &job) {
  job.prints_code = false;
  for (const Function *function : job.bodies())
    outs() << function->getName() << (ir::is_helper(*function) ? " stays.\n" : " does not.\n");
}

void promote_arguments(Job &job) {
  const ir::ArgumentPromotion promotion(job.kernel());
  for (Function *helper : ir::helpers_of(job.kernel())) {
    job.passes.run(*helper, "promote"); // Its own helpers now take fields.
    job.passes.run(promotion.promote(*helper), "promote");
  }
}

void pass_context(Job &job) {
  ir::pass_context_to_helpers(job.kernel(),
                              [](const GlobalObject &symbol) { return symbol.getAddressSpace() == spir::Local; });
}

void fix_semantics(Job &job) {
  for (Function *function : job.bodies())
    ir::fix_semantics(*function, {}, {.has_fma = job.setting("fma") != 0, .sub_group_size = 8});
}

Stage on_each_helper(void (*pass)(Function &)) {
  return [pass](Job &job) {
    for (Function *helper : ir::helpers_of(job.kernel())) pass(*helper);
  };
}

} // namespace

Stages ir_stages() {
  return {
      {"code-size", print_sizes},
      {"choose-helpers", [](Job &job) { ir::choose_helpers(job.kernel(), {job.setting("budget")}); }},
      {"print-helpers", print_helpers},
      {"inline", [](Job &job) { ir::inline_calls(job.function("caller"), job.kernel(), [] {}); }},
      {"helper-context", pass_context},
      {"promote-arguments", promote_arguments},
      {"constant-arguments", on_each_helper([](Function &helper) { ir::propagate_constant_arguments(helper); })},
      {"summarise-helpers", on_each_helper(ir::summarise_for_callers)},
      {"unused-helpers", on_module(ir::drop_unused_helpers)},
      {"unused-parameters", on_module(ir::drop_unused_parameters)},
      {"array-loops",
       [](Job &job) {
         for (Function *function : job.bodies()) ir::mark_array_loops(*function, job.setting("budget"), 320);
       }},
      {"row-loops", on_each_function([](Function &function) { ir::mark_row_loops(function, 8000); })},
      {"common-stores", on_each_function([](Function &function) { ir::sink_common_stores(function); })},
      {"counted-exits", on_each_function([](Function &function) { ir::separate_counted_exits(function); })},
      {"scope-exits", on_each_function([](Function &function) { ir::straighten_scope_exits(function); })},
      {"back-edges", on_each_function(ir::join_back_edges)},
      {"extended-counters", on_each_function([](Function &function) { ir::narrow_extended_counters(function); })},
      {"atomic-idioms", on_each_function([](Function &function) { ir::recognise_atomic_additions(function); })},
      {"define-behaviour", on_module(ir::define_behaviour)},
      {"semantics", fix_semantics},
      {"plain", on_each_function(ir::make_plain)},
      {"opaque-types", on_module(ir::lower_opaque_types)},
      {"printf", on_module(ir::lower_printf)},
      {"link-builtins", on_module(ir::link_builtins)},
      {"tether-sub-groups", on_module(ir::tether_sub_group_functions)},
      {"tether-locks", on_module(ir::tether_lock_releases)},
      {"only-lines", on_module([](llvm::Module &module) { ir::drop_all_but_lines(module); })},
      {"restore-variables", on_each_function(ir::restore_variables)},
  };
}

} // namespace runnel::test
