#include "instrument/instrument.h"

#include "instrument/builtin_calls.h"
#include "instrument/data_flow.h"
#include "instrument/pointer_members.h"
#include "instrument/range_extraction.h"
#include "instrument/screen/cells.h"
#include "instrument/screen/doubts.h"
#include "instrument/source_facts.h"
#include "instrument/watching.h"
#include "ir/debug_info.h"
#include "ir/helpers.h"
#include "ir/inlining.h"
#include "ir/llvm_errors.h"
#include "ir/portable_module.h"
#include "ir/symbol_graph.h"
#include "protocol/binary.h"
#include "support/error.h"
#include "support/settings.h"
#include "support/text.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace runnel::check {
namespace {

/// Of the program's own instructions, before any optimisation. Checks multiply them, so the budget for a kernel that
/// keeps calls anyway is small.
constexpr uint64_t inlined_whole = 10'000, inlining_budget = 3000;
/// With their checks. The optimiser would take over five seconds.
constexpr size_t most_optimised_at_once = 40'000;

bool is_local(const compiler::ArgumentInfo &argument) { return argument.kind == compiler::ArgumentKind::Local; }

Function &add_arguments(Function &old, const compiler::KernelInfo &info, bool screens) {
  SmallVector<Type *> types(old.getFunctionType()->params());
  for (const compiler::ArgumentInfo &argument : info.arguments)
    types.append(screens ? plane_count : 0,
                 PointerType::get(old.getContext(), is_local(argument) ? AddressSpace::Local : AddressSpace::Global));
  types.append(added_arguments, PointerType::get(old.getContext(), AddressSpace::Constant));
  Function *kernel =
      Function::Create(FunctionType::get(old.getReturnType(), types, false), old.getLinkage(), "", old.getParent());
  kernel->copyAttributesFrom(&old);
  kernel->setSubprogram(old.getSubprogram());
  kernel->takeName(&old);
  kernel->splice(kernel->begin(), &old);
  for (auto [from, to] : zip(old.args(), kernel->args())) from.replaceAllUsesWith(&to);
  old.eraseFromParent();
  return *kernel;
}

void describe_arguments(Workshop &shop, const compiler::KernelInfo &info) {
  shop.map.objects.emplace_back();
  for (const auto [argument, declared] : zip(info.arguments, shop.kernel.args())) {
    Type *type = declared.getType();
    const auto space =
        type->isPointerTy() ? static_cast<AddressSpace>(type->getPointerAddressSpace()) : AddressSpace::Private;
    shop.map.objects.push_back({ObjectInfo::Role::Argument, space, argument.name, argument.size});
    shop.map.objects.back().is_image = argument.kind == compiler::ArgumentKind::Image;
  }
}

/// Of the types on whose size a host may disagree.
void note_element_sizes(Workshop &shop) {
  for (Argument &argument : drop_end(shop.kernel.args(), added_arguments)) {
    SetVector<Value *> copies;
    copies.insert(&argument);
    for (size_t next = 0; next < copies.size(); ++next)
      for (const Use &use : copies[next]->uses()) {
        copies.insert_range(targets_across_calls(use));
        const auto *address = dyn_cast<GEPOperator>(use.getUser());
        Type *type = address ? address->getSourceElementType() : nullptr;
        const auto *vector = dyn_cast_or_null<FixedVectorType>(type);
        if (type && (type->isStructTy() || (vector && vector->getNumElements() == 3)))
          shop.map.objects[argument.getArgNo() + 1].element_size = shop.data.getTypeAllocSize(type);
      }
  }
}

void inline_calls(Function &caller, function_ref<bool(CallInst &, Function &)> is_wanted) {
  SmallVector<CallBase *> calls;
  for (Instruction &instruction : instructions(caller))
    if (auto *call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  while (!calls.empty()) {
    auto *call = cast<CallInst>(calls.pop_back_val());
    Function *callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || !is_wanted(*call, *callee)) continue;
    // Inlining would turn `restrict` into promises that a faulty program does not keep.
    for (Argument &parameter : callee->args()) parameter.removeAttr(Attribute::NoAlias);
    InlineFunctionInfo information;
    if (InlineFunction(*call, information, false, nullptr, false).isSuccess())
      append_range(calls, information.InlinedCallSites);
  }
}

/// The runtime tells the steps that a group takes together apart by their sites, and races are judged by the orders
/// that atomics name, so each needs a copy for each path of calls.
bool needs_kernel(const Instruction &instruction, const Checks &checks) {
  const StringRef name = builtin_name(instruction);
  if (name.contains("work_group_") || name == "wait_group_events") return checks.follows_work_items();
  return checks.races && has_variable_ordering(instruction);
}

void inline_users_functions(Workshop &shop) {
  const auto needs = [&](const Instruction &instruction) { return needs_kernel(instruction, shop.checks); };
  const uint64_t seed = settings::layout_seed.number().value_or(0);
  ir::choose_helpers(shop.kernel, {.instructions = inlining_budget,
                                   .needs_kernel = needs,
                                   .heeds_noinline = seed != 0,
                                   .seed = seed,
                                   .whole = inlined_whole,
                                   .limit = compiler::limits::checked_instructions,
                                   .leaves_library = true});
  for (Function &function : shop.module) {
    if (&function != &shop.kernel && !ir::is_helper(function)) continue;
    inline_calls(function, [](CallInst &, Function &callee) { return is_users(callee) && !ir::is_helper(callee); });
    removeUnreachableBlocks(function);
    if (&function != &shop.kernel) copy_struct_parameters(function);
  }
  // What was inlined still holds calls of the helpers.
  if (any_of(shop.module, ir::is_helper)) ir::keep_only(shop.module, ir::reachable_from({&shop.kernel}));
  shop.find_helpers();
}

/// Under OpenCL C 2.0 a helper gets the address of a variable as a generic pointer.
void bypass_casts(AllocaInst &variable) {
  for (User *user : to_vector(variable.users())) {
    auto *generic = dyn_cast<AddrSpaceCastInst>(user);
    if (!generic) continue;
    for (Use &use : make_early_inc_range(generic->uses()))
      if (isa<LoadInst>(use.getUser()) || (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1))
        use.set(&variable);
    if (generic->use_empty()) generic->eraseFromParent();
  }
}

/// Only whole scalars: splitting an aggregate would drop the accesses that lie outside it.
void promote_variables(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  DominatorTree dominators(function);
  for (;;) {
    SmallVector<AllocaInst *> variables;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    erase_if(variables, [](AllocaInst *variable) {
      bypass_casts(*variable);
      const auto is_whole = [&](User *user) {
        return isa<LoadInst, StoreInst>(user) && getLoadStoreType(user) == variable->getAllocatedType();
      };
      return !isAllocaPromotable(variable) || !all_of(variable->users(), is_whole);
    });
    if (variables.empty()) return;
    for (AllocaInst *variable : variables) ir::note_assignments(*variable);
    PromoteMemToReg(variables, dominators);
  }
}

/// So that the prover sees `x + 1` in a guard and `x + 1` in an index as one value.
void merge_repeated_arithmetic(Function &kernel) {
  const DominatorTree dominators(kernel);
  std::map<std::tuple<unsigned, Value *, Value *>, Instruction *> latest;
  for (const DomTreeNode *node : depth_first(dominators.getRootNode()))
    for (Instruction &instruction : make_early_inc_range(*node->getBlock())) {
      if (!isa<BinaryOperator>(instruction) || !instruction.getType()->isIntegerTy()) continue;
      Instruction *&same = latest[{instruction.getOpcode(), instruction.getOperand(0), instruction.getOperand(1)}];
      if (same && dominators.dominates(same, &instruction)) {
        same->andIRFlags(&instruction);
        instruction.replaceAllUsesWith(same);
        instruction.eraseFromParent();
      } else {
        same = &instruction;
      }
    }
}

bool calls_at_each_access(const Workshop &shop) { return shop.checks.follows_work_items() && !shop.screen; }

/// The library's code is checked where it touches the user's memory.
bool touches_users_memory(Workshop &shop, CallInst &call, Function &callee) {
  const StringRef name = builtin_name(call);
  if (name == "cross") return true; // It ignores a fourth component.
  if (is_atomic_access(name) || name == "wait_group_events" || callee.getName() == "__runnel_load_invariant")
    return false;
  if (name.contains("_image") && (name.starts_with("get_") || !calls_at_each_access(shop))) return false;
  if (name.starts_with("async_work_group"))
    for (Instruction &instruction : instructions(callee))
      if (isa<LoadInst, StoreInst>(instruction))
        instruction.setMetadata(of_copy_kind,
                                MDNode::get(call.getContext(), MDString::get(call.getContext(), callee.getName())));
  return any_of(callee.args(), [](const Argument &parameter) { return parameter.getType()->isPointerTy(); });
}

std::vector<Instruction *> conditional_branches(const Workshop &shop) {
  std::vector<Instruction *> branches = shop.instructions();
  std::erase_if(branches, [](const Instruction *at) { return !at->isTerminator() || at->getNumSuccessors() < 2; });
  return branches;
}

/// A loop that calls the runtime on every trip gains nothing from unrolling, and would take seconds to compile.
void keep_watched_loops_rolled(Function &function) {
  const auto calls_runtime = [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (ir::helper_called_by(instruction)) return true;
    return call && call->getCalledOperand()->getName().starts_with(hook_prefix) &&
           !call->onlyAccessesInaccessibleMemory();
  };
  const LoopInfo loops{DominatorTree(function)};
  for (Loop *loop : loops.getLoopsInPreorder())
    if (any_of(loop->blocks(), [&](const BasicBlock *block) { return any_of(*block, calls_runtime); }))
      loop->setLoopAlreadyUnrolled();
}

void replace_markers(Module &module, Marker marker, function_ref<Value *(CallInst &)> replacement) {
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      CallInst *call = as_marker(&instruction, marker);
      if (!call) continue;
      if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(replacement(*call));
      call->eraseFromParent();
    }
}

std::string bitcode_of(Module &module, Function &kernel) {
  ir::keep_only(module, ir::reachable_from({&kernel}));
  SmallVector<char, 0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

void add_checks(Workshop &shop, const compiler::KernelInfo &info, Instrumented &result) {
  Function &kernel = shop.kernel;
  describe_arguments(shop, info);
  DISubprogram *description = kernel.getSubprogram();
  shop.map.declaration = shop.place_of(DILocation::get(kernel.getContext(), description->getLine(), 0, description));
  mark_source_facts(shop);
  inline_users_functions(shop);
  for (Function *function : reverse(shop.functions)) {
    if (function != &kernel) ir::propagate_constant_arguments(*function);
    promote_variables(*function);
    // Each round follows pointers through one more copy of a struct.
    for (unsigned round = 0; round < 8 && separate_pointer_members(shop, *function); ++round)
      promote_variables(*function);
  }
  note_element_sizes(shop);
  const std::vector<Instruction *> branches = conditional_branches(shop);
  mark_guesses(shop);
  note_data_flow(shop);
  check_operations(shop);
  for (Function *function : shop.functions) {
    inline_calls(*function, [&](CallInst &call, Function &callee) {
      return !ir::is_helper(callee) && touches_users_memory(shop, call, callee);
    });
    promote_variables(*function);
  }

  if (shop.checks.memory || shop.checks.follows_work_items()) {
    if (!calls_at_each_access(shop)) merge_repeated_arithmetic(kernel);
    const std::vector<Instruction *> unchecked = shop.instructions();
    std::vector<Access> accesses = find_accesses(shop);
    Provenances provenances(shop);
    std::vector<CallInst *> tests = test_accesses(shop, accesses, provenances);
    provenances.record_stored_pointers(unchecked);
    const ScreenDraft draft = shop.screen ? plan_screen(shop, info, accesses) : ScreenDraft();
    if (shop.screen) result.screen = draft.plan;
    if (!draft.plan.obstacle.empty()) return;
    add_provable_doubts(shop, tests);
    result.test_count = tests.size();
    if (!calls_at_each_access(shop)) result.ranges = extract_ranges(kernel, info, tests);
    guard_accesses(shop, accesses);
    if (shop.checks.races || shop.checks.uninit) watch_accesses(shop, accesses, provenances, branches);
    if (draft.may_wait) limit_trips(shop);
    if (shop.screen) keep_cells(shop, draft);
    gather_doubts(shop);
  }
  for (Function *function : shop.functions) keep_watched_loops_rolled(*function);
  if (shop.has_helpers() && shop.instructions().size() > most_optimised_at_once)
    kernel.addFnAttr(ir::starts_unoptimised_attribute);
  shop.calls.connect();
  for (uint32_t object = 0; object < shop.map.objects.size(); ++object)
    if (const ObjectInfo &about = shop.map.objects[object];
        about.space == AddressSpace::Local ||
        (about.role == ObjectInfo::Role::Argument && about.space != AddressSpace::Private))
      shop.origin_of(object);

  replace_markers(shop.module, Marker::Member, [](CallInst &call) { return call.getArgOperand(0); });
  replace_markers(shop.module, Marker::Fresh, [](CallInst &) { return nullptr; });
  // Ones, so that a vector's unused components do not divide by zero.
  replace_markers(shop.module, Marker::Undefined, [](CallInst &call) {
    const bool has_components = call.getType()->isVectorTy() && call.getType()->isIntOrIntVectorTy();
    return has_components ? ConstantInt::get(call.getType(), 1) : Constant::getNullValue(call.getType());
  });
}

compiler::KernelInfo with_added_arguments(compiler::KernelInfo info, const Checks &checks,
                                          const std::optional<ScreenPlan> &screen) {
  using enum compiler::ArgumentKind;
  std::vector<compiler::ArgumentKind> kinds;
  for (const compiler::ArgumentInfo &argument : info.arguments)
    kinds.insert(kinds.end(), screen ? plane_count : 0, is_local(argument) ? Local : Buffer);
  kinds.insert(kinds.end(), added_arguments, Buffer);
  info.argument_block_size = alignTo(info.argument_block_size, sizeof(void *));
  for (const compiler::ArgumentKind kind : kinds) {
    info.arguments.push_back({kind, info.argument_block_size, sizeof(void *), "checker"});
    info.argument_block_size += sizeof(void *);
  }
  // The groups that run must be those that the launch names. A screen clears local memory behind a barrier.
  if (screen ? screen->is_serial || info.local_bytes || info.has_local_arguments() : checks.follows_work_items())
    info.observes_groups = info.uses_barriers = true;
  return info;
}

} // namespace

Instrumented instrument(const compiler::Unit &unit, const compiler::KernelInfo &kernel, const Checks &checks,
                        const std::optional<ScreenOptions> &screen) {
  Instrumented result{.map = {.kernel = demangled(kernel.name)}};
  LLVMContext context;
  const ir::ErrorCollector errors(context);
  const std::unique_ptr<Module> module = ir::load_kernel(unit, &kernel, context);
  Workshop shop(add_arguments(*module->getFunction(kernel.name), kernel, screen.has_value()), checks, screen,
                result.map);
  for (Function &function : *module)
    if (is_users(function) || &function == &shop.kernel) name_in_call_stacks(function);
  add_checks(shop, kernel, result);
  if (result.screen && !result.screen->obstacle.empty()) return result;
  if (!unit.options.debug_info && !settings::crash_reports.enabled()) StripDebugInfo(*module);
  if ((result.screen ? result.screen->is_serial : checks.follows_work_items()) && !kernel.uses_sub_groups)
    shop.kernel.addFnAttr(ir::prefers_scalar_attribute);
  ir::mark_as_loaded(*module);
  result.bitcode = bitcode_of(*module, shop.kernel);
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(*module, &stream)) internal_error("the checker made invalid code: " + faults);
  errors.check();
  return result;
}

std::shared_ptr<const compiler::Unit> specialise(const SpecialiseRequest &request, const compiler::KernelInfo &kernel) {
  const auto &[name, checks, bitcode, needs, screen] = request;
  compiler::Unit result{name.unit->type, bitcode, {with_added_arguments(kernel, checks, screen)}, name.unit->options};
  // The library's quick functions would hide a NaN or an infinity that the exact ones give.
  if (checks.arithmetic) result.options.relaxed_math = false;
  LLVMContext context;
  const ir::ErrorCollector errors(context);
  const std::unique_ptr<Module> module = ir::load_kernel(result, &kernel, context);
  Function &function = *module->getFunction(kernel.name);
  replace_markers(*module, Marker::General,
                  [&](CallInst &) { return ConstantInt::getBool(context, needs.is_general); });
  replace_markers(*module, Marker::Unproved, [&](CallInst &test) {
    return needs.tests[constant_operand(test, 1)] ? test.getArgOperand(0) : ConstantInt::getFalse(context);
  });
  replace_markers(*module, Marker::Switch, [&](CallInst &which) {
    return ConstantInt::getBool(context, needs.switches[constant_operand(which, 0)]);
  });
  result.bitcode = bitcode_of(*module, function);
  return compiler::seal(std::move(result));
}

} // namespace runnel::check
