#include "simd/pass_runner.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

#include <stdexcept>

using namespace llvm;

namespace runnel::simd {

struct PassRunner::State {
  PassBuilder builder;
  TargetLibraryInfoImpl library;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;

  explicit State(TargetMachine *machine) : builder(machine), library(machine ? machine->getTargetTriple() : Triple()) {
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
      if (name == "narrow-indvars") passes.addPass(IndVarSimplifyPass(false));
      return name == "narrow-indvars";
    });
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
  FunctionPassManager passes;
  if (Error error = state_->builder.parsePassPipeline(passes, pipeline))
    throw std::logic_error(toString(std::move(error)));
  passes.run(function, state_->functions);
  // The vectoriser changes functions behind the manager's back.
  state_->functions.clear();
}

} // namespace runnel::simd
