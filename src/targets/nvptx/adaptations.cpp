#include "targets/nvptx/adaptations.h"

#include "ir/spir.h"
#include "ir/tethers.h"
#include "targets/nvptx/special_registers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/NVPTXAddrSpace.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <numbers>

using namespace llvm;

namespace runnel::cuda {
namespace {

/// Empty for any other function.
StringRef builtin_name(const Function *function) {
  return function && !is_programs_own(*function) ? StringRef(spir::source_spelling(function->getName())) : "";
}

SmallVector<CallInst *> calls_in(Module &module) {
  SmallVector<CallInst *> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction)) calls.push_back(call);
  return calls;
}

/// Returns null for a function that the hardware lacks.
Value *approximate(IRBuilder<> &builder, StringRef name, Value *x, Value *y, bool flush_denormals) {
  using namespace Intrinsic;
  const auto apply = [&](ID id, Value *operand) { return builder.CreateIntrinsic(x->getType(), id, {operand}); };
  const auto times = [&](Value *value, double factor) {
    return builder.CreateFMul(value, ConstantFP::get(x->getType(), factor));
  };
  const auto exp2 = [&](Value *operand) { return apply(nvvm_ex2_approx_ftz, operand); };
  const auto log2 = [&] { return apply(flush_denormals ? nvvm_lg2_approx_ftz_f : nvvm_lg2_approx_f, x); };
  const auto divide = [&](Value *a, Value *b) { return builder.CreateIntrinsic(nvvm_div_full, {a, b}); };
  if (name == "rsqrt") return apply(flush_denormals ? nvvm_rsqrt_approx_ftz_f : nvvm_rsqrt_approx_f, x);
  if (!name.consume_front("native_")) return nullptr;
  if (name == "rsqrt") return apply(nvvm_rsqrt_approx_ftz_f, x);
  if (name == "sqrt") return apply(nvvm_sqrt_approx_ftz_f, x);
  if (name == "recip") return apply(nvvm_rcp_approx_ftz_f, x);
  if (name == "divide") return divide(x, y);
  if (name == "exp2") return exp2(x);
  if (name == "exp") return exp2(times(x, std::numbers::log2e));
  if (name == "exp10") return exp2(times(x, std::numbers::ln10 / std::numbers::ln2));
  if (name == "log2") return log2();
  if (name == "log") return times(log2(), std::numbers::ln2);
  if (name == "log10") return times(log2(), std::numbers::ln2 / std::numbers::ln10);
  if (name == "powr") return exp2(builder.CreateFMul(log2(), y));
  if (name == "sin") return apply(nvvm_sin_approx_ftz_f, x);
  if (name == "cos") return apply(nvvm_cos_approx_ftz_f, x);
  if (name != "tan") return nullptr;
  Value *sine = apply(nvvm_sin_approx_ftz_f, x);
  return divide(sine, apply(nvvm_cos_approx_ftz_f, x));
}

/// Of `convert_uchar4_sat_rte` and its kin, from a float. Returns null for a conversion that is no single instruction.
Value *convert(IRBuilder<> &builder, StringRef name, Value *x, Type *type) {
  using namespace Intrinsic;
  constexpr ID to_signed[] = {nvvm_f2i_rn, nvvm_f2i_rp, nvvm_f2i_rm, nvvm_f2i_rz};
  constexpr ID to_unsigned[] = {nvvm_f2ui_rn, nvvm_f2ui_rp, nvvm_f2ui_rm, nvvm_f2ui_rz};
  const size_t mode = name.ends_with("_rte") ? 0 : name.ends_with("_rtp") ? 1 : name.ends_with("_rtn") ? 2 : 3;
  if (!type->isIntegerTy() || type->isIntegerTy(64)) return nullptr;
  // The hardware saturates to 32 bits, and makes 0 of a NaN. Without `_sat`, a narrower result is an int that wraps.
  const unsigned bits = type->getIntegerBitWidth();
  const bool wraps = bits < 32 && !name.contains("_sat"), is_signed = wraps || !name.starts_with("convert_u");
  Value *word = builder.CreateIntrinsic((is_signed ? to_signed : to_unsigned)[mode], {x});
  if (wraps) return builder.CreateTrunc(word, type);
  const auto bound = [&](ID id, const APInt &limit) {
    word = builder.CreateBinaryIntrinsic(id, word, builder.getInt(limit));
  };
  if (is_signed) bound(smax, APInt::getSignedMinValue(bits).sext(32));
  bound(is_signed ? smin : umin, (is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)).zext(32));
  return builder.CreateTrunc(word, type);
}

bool is_local_fence(const CallInst &call) {
  constexpr uint64_t local_memory_only = 1;
  const auto *flags = builtin_name(call.getCalledFunction()).ends_with("mem_fence")
                          ? dyn_cast<ConstantInt>(call.getArgOperand(0))
                          : nullptr;
  return flags && flags->equalsInt(local_memory_only);
}

void fence_around(AtomicRMWInst &update) {
  const AtomicOrdering order = update.getOrdering();
  IRBuilder<> builder(&update);
  if (isReleaseOrStronger(order)) builder.CreateFence(order, update.getSyncScopeID());
  builder.SetInsertPoint(update.getNextNode());
  if (isAcquireOrStronger(order)) builder.CreateFence(AtomicOrdering::Acquire, update.getSyncScopeID());
  update.setOrdering(AtomicOrdering::Monotonic);
}

char register_class(const Type *type) {
  if (type->isFloatTy()) return 'f';
  if (type->isDoubleTy()) return 'd';
  const uint64_t bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getKnownMinValue();
  return bits > 32 ? 'l' : bits > 16 ? 'r' : 'h';
}

std::string typed_constraints(const CallInst &call, StringRef constraints) {
  const Type *result = call.getType();
  std::vector<std::string> typed;
  unsigned outputs = 0, inputs = 0;
  for (const StringRef constraint : split(constraints, ',')) {
    std::string &text = typed.emplace_back(constraint);
    if (text.empty() || constraint.starts_with("~")) continue;
    const bool is_result = constraint.starts_with("=") && !constraint.contains('*');
    const Type *type = !is_result             ? call.getArgOperand(inputs++)->getType()
                       : result->isStructTy() ? result->getStructElementType(outputs++)
                                              : result;
    if (text.back() == 'r') text.back() = register_class(type);
  }
  return join(typed, ",");
}

/// PTX's `.file` has no room for a file's text.
DIFile *without_source(const DIFile *file) {
  return DIFile::get(file->getContext(), file->getFilename(), file->getDirectory());
}

} // namespace

bool is_programs_own(const Function &function) {
  return function.getName().ends_with(".user") || (function.hasExternalLinkage() && !function.isDeclaration());
}

void use_special_function_unit(Module &module, const compiler::CodeOptions &options) {
  for (CallInst *call : calls_in(module)) {
    const StringRef name = builtin_name(call->getCalledFunction());
    const bool converts = name.starts_with("convert_");
    if (!converts && name != "rsqrt" && !name.starts_with("native_")) continue;
    if (!call->getArgOperand(0)->getType()->getScalarType()->isFloatTy()) continue;
    IRBuilder<> builder(call);
    const auto *vector = dyn_cast<FixedVectorType>(call->getType());
    Value *result = PoisonValue::get(call->getType());
    for (unsigned index = 0; result && index < (vector ? vector->getNumElements() : 1); ++index) {
      const auto part = [&](Value *whole) { return vector ? builder.CreateExtractElement(whole, index) : whole; };
      Value *x = part(call->getArgOperand(0)), *y = part(call->getArgOperand(call->arg_size() - 1));
      Value *value = converts ? convert(builder, name, x, call->getType()->getScalarType())
                              : approximate(builder, name, x, y, options.flush_denormals);
      result = vector && value ? builder.CreateInsertElement(result, value, index) : value;
    }
    if (!result) continue;
    call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
}

void narrow_local_fences(Module &module) {
  for (CallInst *call : calls_in(module)) {
    if (!is_local_fence(*call)) continue;
    IRBuilder<> builder(call);
    builder.CreateFence(AtomicOrdering::AcquireRelease, module.getContext().getOrInsertSyncScopeID("block"));
    call->eraseFromParent();
  }
}

void keep_subnormal_sums(Function &function) {
  for (Instruction *atomic :
       to_vector(make_pointer_range(make_filter_range(instructions(function), IsaPred<AtomicRMWInst>)))) {
    auto &sum = cast<AtomicRMWInst>(*atomic);
    if (sum.getOperation() != AtomicRMWInst::FAdd || !sum.getType()->isFloatTy()) continue;
    IRBuilder<> builder(&sum);
    Value *is_tiny = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, sum.getValOperand()),
                                           ConstantFP::get(sum.getType(), 0x1p-100));
    Instruction *tiny = nullptr, *usual = nullptr;
    SplitBlockAndInsertIfThenElse(is_tiny, sum.getIterator(), &tiny, &usual);
    PHINode *old = IRBuilder<>(&sum).CreatePHI(sum.getType(), 2);
    sum.replaceAllUsesWith(old);
    sum.moveBefore(usual->getIterator());
    // The hardware cannot subtract, so the back end makes a loop of that.
    builder.SetInsertPoint(tiny);
    old->addIncoming(builder.CreateAtomicRMW(AtomicRMWInst::FSub, sum.getPointerOperand(),
                                             builder.CreateFNeg(sum.getValOperand()), sum.getAlign(), sum.getOrdering(),
                                             sum.getSyncScopeID()),
                     tiny->getParent());
    old->addIncoming(&sum, usual->getParent());
  }
}

void order_atomics(Function &function) {
  LLVMContext &context = function.getContext();
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (!instruction.isAtomic() || getAtomicSyncScopeID(&instruction) != SyncScope::System) continue;
    const Value *address =
        isa<FenceInst>(instruction) ? nullptr : instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0);
    const bool is_local = address && address->getType()->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
    // With no SVM atomics, nothing beyond the device takes part.
    setAtomicSyncScopeID(&instruction, context.getOrInsertSyncScopeID(is_local ? "block" : "device"));
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) fence_around(*update);
  }
}

void protect_wrapping_indices(Function &function) {
  const auto may_wrap = [](const Value *index) {
    bool is_narrowed = false;
    for (; isa<SExtInst, TruncInst>(index); index = cast<CastInst>(index)->getOperand(0))
      is_narrowed |= isa<TruncInst>(index);
    const auto *sum = dyn_cast<AddOperator>(index);
    return sum && (is_narrowed || (!sum->hasNoSignedWrap() && !sum->getType()->isIntegerTy(64)));
  };
  for (Instruction &instruction : instructions(function))
    if (auto *element = dyn_cast<GetElementPtrInst>(&instruction); element && any_of(element->indices(), may_wrap))
      element->setNoWrapFlags(GEPNoWrapFlags::none());
}

void lower_tethers(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *call = dyn_cast<CallInst>(&instruction);
    if (!call || call->getCalledOperand()->getName() != ir::never_name) continue;
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(builder.CreateIsNull(read_opaque_register(builder, "%nsmid")));
    call->eraseFromParent();
  }
}

void keep_parameters_in_registers(Function &function) {
  if (function.isDeclaration() || function.getCallingConv() == CallingConv::PTX_Kernel) return;
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (Argument &parameter : function.args()) {
    if (parameter.hasByValAttr()) continue;
    parameter.removeAttrs(AttributeFuncs::getUBImplyingAttributes()); // They would let the freeze be dropped.
    Value *frozen = builder.CreateFreeze(&parameter);
    parameter.replaceUsesWithIf(
        frozen, [&](const Use &use) { return use.getUser() != frozen && !isa<AllocaInst>(use.getUser()); });
  }
}

void keep_subnormal_halves(Function &function) {
  const auto takes_half = [](const Instruction &instruction) {
    return instruction.getNumOperands() && !isa<StoreInst>(instruction) &&
           instruction.getOperand(0)->getType()->getScalarType()->isHalfTy();
  };
  if (any_of(instructions(function), takes_half)) function.removeFnAttr("denormal-fp-math-f32");
}

void type_inline_assembly(Module &module) {
  for (CallInst *call : calls_in(module)) {
    const auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
    if (!assembly) continue;
    // The front end doubles the % of registers, which Clang undoes only in a statement with operands.
    call->setCalledOperand(InlineAsm::get(assembly->getFunctionType(), join(split(assembly->getAsmString(), "%%"), "%"),
                                          typed_constraints(*call, assembly->getConstraintString()),
                                          assembly->hasSideEffects()));
    call->setConvergent();
  }
}

void keep_only_line_directives(Module &module) {
  if (module.debug_compile_units().empty()) return;
  DebugInfoFinder finder;
  finder.processModule(module);
  const DICompileUnit *first = *module.debug_compile_units_begin();
  module.getNamedMetadata("llvm.dbg.cu")->clearOperands();
  DICompileUnit *unit =
      DIBuilder(module).createCompileUnit(first->getSourceLanguage(), without_source(first->getFile()), "Runnel", true,
                                          "", 0, "", DICompileUnit::DebugDirectivesOnly);
  for (DISubprogram *function : finder.subprograms())
    if (function->getUnit()) function->replaceUnit(unit);
  auto scopes = to_vector_of<DIScope *>(finder.subprograms());
  append_range(scopes, finder.scopes());
  for (DIScope *scope : scopes)
    if (isa<DILocalScope>(scope) && scope->getFile()) scope->replaceOperandWith(0, without_source(scope->getFile()));
}

} // namespace runnel::cuda
