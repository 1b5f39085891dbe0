#include "ir/pass_runner.h"

#include "ir/atomic_idioms.h"
#include "ir/common_stores.h"
#include "ir/counted_exits.h"
#include "ir/extended_counters.h"
#include "ir/finite_counters.h"
#include "ir/loop_vectoriser_faults.h"
#include "ir/low_halves.h"
#include "ir/out_of_bounds_reads.h"
#include "ir/private_fills.h"
#include "ir/split_words.h"
#include "support/invariant.h"
#include "support/settings.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>
#include <llvm/Transforms/Scalar/SROA.h>

using namespace llvm;

namespace runnel::ir {
namespace {

bool verifies_each_pass() {
  static const bool enabled = settings::verify_ir.enabled();
  return enabled;
}

/// Empty if the function is valid.
std::string faults_of(const Function &function, const Twine &made_by) {
  std::string faults;
  raw_string_ostream stream(faults);
  return verifyFunction(function, &stream) ? (made_by + " made invalid code: " + faults).str() : "";
}

struct FiniteCounters : PassInfoMixin<FiniteCounters> {
  static PreservedAnalyses run(Loop &loop, LoopAnalysisManager &, LoopStandardAnalysisResults &analyses, LPMUpdater &) {
    // A flag changes nothing that any other analysis knows.
    if (mark_finite_counter(loop, analyses.DT)) analyses.SE.forgetLoop(&loop);
    return PreservedAnalyses::all();
  }
};

/// LLVM 22's indvars takes an exit's `a && b` apart, may prove `a` in signed arithmetic for a count of trips that is
/// negative there, and then deletes it. So such conditions are hidden from it.
struct SafeIndVars : PassInfoMixin<SafeIndVars> {
  explicit SafeIndVars(bool widens) : indvars(widens) {}

  PreservedAnalyses run(Loop &loop, LoopAnalysisManager &manager, LoopStandardAnalysisResults &analyses,
                        LPMUpdater &updater) {
    using namespace PatternMatch;
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    SmallVector<WeakVH> hidden;
    for (BasicBlock *block : exiting)
      if (auto *branch = dyn_cast<BranchInst>(block->getTerminator());
          branch && branch->isConditional() && match(branch->getCondition(), m_LogicalOp()))
        branch->setCondition(hidden.emplace_back(new FreezeInst(branch->getCondition(), "", branch->getIterator())));
    if (hidden.empty()) return indvars.run(loop, manager, analyses, updater);

    analyses.SE.forgetTopmostLoop(&loop);
    indvars.run(loop, manager, analyses, updater);
    for (Value *kept : hidden)
      if (auto *freeze = cast_or_null<FreezeInst>(kept)) {
        freeze->replaceAllUsesWith(freeze->getOperand(0));
        freeze->eraseFromParent();
      }
    analyses.SE.forgetTopmostLoop(&loop);
    return getLoopPassPreservedAnalyses();
  }

  IndVarSimplifyPass indvars;
};

/// LLVM 22's instcombine folds a select into a masked load that has no other use, by loading again where the select
/// stands, whatever has been stored in between. So each gets another use meanwhile.
struct SafeCombine : PassInfoMixin<SafeCombine> {
  PreservedAnalyses run(Function &function, FunctionAnalysisManager &manager) {
    using namespace PatternMatch;
    SmallVector<WeakVH> uses;
    for (Instruction &load : instructions(function))
      if (match(&load, m_Intrinsic<Intrinsic::masked_load>()))
        uses.emplace_back(
            IRBuilder<>(load.getNextNode()).CreateIntrinsic(Intrinsic::fake_use, ArrayRef<Value *>(&load)));
    PreservedAnalyses kept = combine.run(function, manager);
    for (Value *use : uses)
      if (use) cast<Instruction>(use)->eraseFromParent();
    return kept;
  }

  InstCombinePass combine{InstCombineOptions().setVerifyFixpoint(false)};
};

template <bool (*transform)(Function &)> struct OwnPass : PassInfoMixin<OwnPass<transform>> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    return transform(function) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

} // namespace

struct PassRunner::State {
  PassInstrumentationCallbacks callbacks;
  std::string faults; ///< Nothing may be thrown through LLVM's frames.
  PassBuilder builder;
  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  explicit State(TargetMachine *machine)
      : builder(machine, {}, std::nullopt, &callbacks), library(machine ? machine->getTargetTriple() : Triple()) {
    library.disableAllFunctions(); // Kernels have no C library.
    functions.registerPass([&] { return TargetLibraryAnalysis(library); });
    functions.registerPass([machine] {
      // Not GlobalsAA, which would conclude that a barrier leaves local variables alone.
      AAManager aliases;
      if (machine) machine->registerEarlyDefaultAliasAnalyses(aliases);
      aliases.registerFunctionAnalysis<TypeBasedAA>();
      aliases.registerFunctionAnalysis<BasicAA>();
      return aliases;
    });
    builder.registerPipelineParsingCallback([](StringRef name, LoopPassManager &passes, auto) {
      if (name == "finite-counters") return passes.addPass(FiniteCounters()), true;
      if (name != "narrow-indvars" && name != "wide-indvars") return false;
      passes.addPass(SafeIndVars(name == "wide-indvars"));
      return true;
    });
    builder.registerPipelineParsingCallback([](StringRef name, FunctionPassManager &passes, auto) {
      if (name == "combine") return passes.addPass(SafeCombine()), true;
      if (name == "trim-fills") return passes.addPass(OwnPass<trim_private_fills>()), true;
      if (name == "low-halves") return passes.addPass(OwnPass<keep_low_halves>()), true;
      if (name == "split-words") return passes.addPass(OwnPass<join_split_words>()), true;
      if (name == "extended-counters") return passes.addPass(OwnPass<narrow_extended_counters>()), true;
      if (name == "counted-exits") return passes.addPass(OwnPass<separate_counted_exits>()), true;
      if (name == "common-stores") return passes.addPass(OwnPass<sink_common_stores>()), true;
      if (name == "retry-loops") return passes.addPass(OwnPass<straighten_retry_loops>()), true;
      if (name == "atomic-idioms") return passes.addPass(OwnPass<recognise_atomic_additions>()), true;
      if (name == "shield-loops") return passes.addPass(OwnPass<avoid_loop_vectoriser_faults>()), true;
      if (name != "promote") return false;
      passes.addPass(OwnPass<zero_out_of_bounds_reads>());
      passes.addPass(SROAPass(SROAOptions::ModifyCFG));
      return true;
    });
    if (verifies_each_pass()) {
      callbacks.registerShouldRunOptionalPassCallback([this](StringRef, const Any &) { return faults.empty(); });
      callbacks.registerAfterPassCallback([this](StringRef pass, const Any &unit, const PreservedAnalyses &kept) {
        const auto *function = any_cast<const Function *>(&unit);
        if (function && !kept.areAllPreserved() && faults.empty()) faults = faults_of(**function, pass);
      });
    }
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }
};

PassRunner::PassRunner(TargetMachine *machine) : state_(std::make_unique<State>(machine)) {}
PassRunner::~PassRunner() = default;

void PassRunner::run(Function &function, StringRef pipeline) {
  verify_after("the pass before " + pipeline.split(',').first, function);
  FunctionPassManager passes;
  if (llvm::Error error = state_->builder.parsePassPipeline(passes, pipeline))
    break_invariant(toString(std::move(error)));
  passes.run(function, state_->functions);
  // Our own passes change functions behind the manager's back.
  state_->functions.clear();
  if (!state_->faults.empty()) break_invariant(state_->faults);
}

void PassRunner::verify_after(const Twine &pass, const Function &function) {
  if (verifies_each_pass()) verify(function, pass);
}

void verify(const Function &function, const Twine &made_by) {
  if (const std::string faults = faults_of(function, made_by); !faults.empty()) break_invariant(faults);
}

} // namespace runnel::ir
