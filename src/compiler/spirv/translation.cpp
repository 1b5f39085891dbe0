#include "compiler/spirv/translation.h"

#include "compiler/spirv/functions.h"
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/kernels.h"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

/// Says in any error which instruction the step was at.
void at(const Instruction &instruction, function_ref<void()> step) try { step(); } catch (const Error &error) {
  fail(CL_OUT_OF_RESOURCES, "{}: {}", describe(instruction), error.what());
}

void require_support(const Instruction &in) {
  if (in.op == OpCapability && !is_contained(capabilities(), in[0]))
    expect(false, "the capability {} is not supported", enumerant_name("Capability", in[0]));
  if (in.op == OpMemoryModel)
    expect(in[0] == AddressingModelPhysical64 && in[1] == MemoryModelOpenCL, "the device needs Physical64 and OpenCL");
  if (in.op != OpExtInstImport) return;
  const std::string set = in.text(0);
  expect(is_contained(instruction_sets(), set) || set.starts_with("NonSemantic.") || set == "SPIRV.debug",
         "the instruction set '{}' is not supported", set);
}

/// These are looked up when they are needed, or are hints that nothing uses.
bool is_annotation(Op op) {
  return is_contained({OpNop,
                       OpCapability,
                       OpExtension,
                       OpExtInstImport,
                       OpMemoryModel,
                       OpEntryPoint,
                       OpExecutionMode,
                       OpExecutionModeId,
                       OpString,
                       OpSource,
                       OpSourceContinued,
                       OpSourceExtension,
                       OpName,
                       OpMemberName,
                       OpModuleProcessed,
                       OpDecorate,
                       OpDecorateId,
                       OpDecorateString,
                       OpMemberDecorate,
                       OpMemberDecorateString,
                       OpDecorationGroup,
                       OpGroupDecorate,
                       OpGroupMemberDecorate,
                       OpAliasDomainDeclINTEL,
                       OpAliasScopeDeclINTEL,
                       OpAliasScopeListDeclINTEL},
                      op);
}

void read_declarations(Reader &reader, DebugInfo &debug, std::span<const Instruction> instructions) {
  for (const Instruction &each : instructions)
    at(each, [&] {
      expect(is_annotation(each.op) || read_declaration(reader, each) || debug.read(each),
             "this instruction is not supported here");
    });
}

void read_functions(Reader &reader, DebugInfo &debug, std::span<const Instruction> instructions) {
  for (const auto [index, each] : enumerate(instructions))
    if (each.op == OpFunction) at(each, [&] { declare_function(reader, instructions.subspan(index)); });
  std::optional<FunctionReader> function;
  for (const Instruction &each : instructions)
    at(each, [&] {
      if (!function && each.op == OpFunction) return void(function.emplace(reader, debug, each));
      if (!function) return expect(debug.read(each), "it stands between functions");
      function->read(each);
      if (each.op == OpFunctionEnd) function.reset();
    });
  expect(!function, "the module ends inside a function, with no OpFunctionEnd");
}

void read_kernels(Reader &reader, bool needs_uniform_groups) {
  std::map<Id, std::vector<const Instruction *>> modes;
  std::map<Id, unsigned> entry_points;
  for (const Instruction &each : reader.source.instructions()) {
    if (each.op == OpExecutionMode || each.op == OpExecutionModeId) modes[each[0]].push_back(&each);
    if (each.op == OpEntryPoint) ++entry_points[each[1]];
  }
  for (const Instruction &each : reader.source.instructions())
    if (each.op == OpEntryPoint)
      at(each, [&] { make_kernel(reader, each, modes[each[1]], entry_points[each[1]] > 1, needs_uniform_groups); });
}

void verify(llvm::Module &module) {
  std::string faults;
  raw_string_ostream stream(faults);
  bool has_broken_debug_info = false;
  const bool is_broken = verifyModule(module, &stream, &has_broken_debug_info);
  expect(!is_broken, "the module is not valid: {}", faults.substr(0, faults.find('\n')));
  if (has_broken_debug_info) StripDebugInfo(module);
}

/// Code that a specialisation constant turns off must not count among what a kernel uses: DPC++ puts a call that reads
/// the group's id into every kernel.
void drop_dead_code(Function &function) {
  for (BasicBlock &block : function)
    for (llvm::Instruction &instruction : block)
      if (isa<CmpInst, CastInst>(instruction) && all_of(instruction.operands(), IsaPred<ConstantInt>))
        if (Value *known = simplifyInstruction(&instruction, function.getDataLayout());
            known && !isa<UndefValue>(known))
          instruction.replaceAllUsesWith(known);
  removeUnreachableBlocks(function);
}

void require_whole(std::span<const Instruction> all) {
  expect(std::ranges::count(all, OpMemoryModel, &Instruction::op) == 1, "the module needs one OpMemoryModel");
  const auto offers_something = [](const Instruction &each) {
    return each.op == OpEntryPoint || (each.op == OpCapability && each[0] == CapabilityLinkage);
  };
  expect(any_of(all, offers_something), "the module has no OpEntryPoint, and lacks the capability Linkage");
}

std::unique_ptr<llvm::Module> read(const Module &source, const compiler::IntermediateCode &code,
                                   const compiler::Options &options, LLVMContext &context) {
  const std::span<const Instruction> all = source.instructions();
  for (const Instruction &each : all) at(each, [&] { require_support(each); });
  require_whole(all);
  auto module = std::make_unique<llvm::Module>("program", context);
  module->setTargetTriple(Triple("spir64-unknown-unknown"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  {
    Reader reader(source, *module);
    for (const auto &[id, bits] : code.specialisations) reader.specialisations[id] = bits;
    DebugInfo debug(reader);
    const size_t first_function = std::ranges::find(all, OpFunction, &Instruction::op) - all.begin();
    read_declarations(reader, debug, all.first(first_function));
    read_functions(reader, debug, all.subspan(first_function));
    debug.finish();
    read_kernels(reader, is_contained(options.clang_arguments, "-cl-uniform-work-group-size"));
  }
  verify(*module);
  for (Function &function : *module)
    if (!function.isDeclaration()) drop_dead_code(function);
  return module;
}

} // namespace

std::unique_ptr<llvm::Module> translate(const compiler::IntermediateCode &code, const compiler::Options &options,
                                        LLVMContext &context) {
  const Module source(code.bytes);
  std::unique_ptr<llvm::Module> module = read(source, code, options, context);
  // What Clang and DPC++ emit breaks the validator's rules in many harmless ways, so it has its say only on request.
  if (is_contained(options.clang_arguments, "-Werror"))
    if (const std::optional<std::string> fault = find_invalidity(source))
      fail(CL_OUT_OF_RESOURCES, "the module is not valid: {}", *fault);
  return module;
}

} // namespace runnel::spirv
