#include "simd/item_function.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::simd {

Function *create_item_function(Module &module, ArrayRef<Type *> uniform_params, const Twine &name) {
  LLVMContext &context = module.getContext();
  SmallVector<Type *> types(static_cast<unsigned>(Param::TileMemory), Type::getInt32Ty(context));
  types.resize(fixed_param_count, PointerType::get(context, 0));
  append_range(types, uniform_params);
  return Function::Create(FunctionType::get(Type::getVoidTy(context), types, false), Function::InternalLinkage, name,
                          module);
}

Primitive primitive_of(const Instruction &instruction) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  const Function *callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || callee->isIntrinsic() || !callee->isDeclaration()) return Primitive::None;
  StringRef name = callee->getName();
  if (callee->hasFnAttribute(elementwise_attribute)) return Primitive::Elementwise;
  if (!name.consume_front("__runnel_")) return Primitive::None;
  if (name == "barrier") return Primitive::Barrier;
  if (name == "tile_all") return Primitive::All;
  if (name == "tile_edge") return Primitive::Edge;
  if (name.starts_with("tile_stride.")) return Primitive::Stride;
  if (name.starts_with("tile_flat.")) return Primitive::Flat;
  if (name.starts_with("tile_likely.")) return Primitive::Likely;
  if (name.starts_with("listed.")) return Primitive::Listed;
  if (!name.consume_front("sub_group_")) return Primitive::None;
  if (name == "barrier") return Primitive::SubGroupBarrier;
  if (name == "ballot") return Primitive::Ballot;
  if (name.starts_with("shuffle_")) return Primitive::Shuffle;
  if (name.starts_with("combine_")) return Primitive::Combine;
  return Primitive::None;
}

static FunctionCallee declare_convergent(Module &module, StringRef name, Type *result, Type *operand) {
  FunctionCallee callee = module.getOrInsertFunction(name, result, operand);
  auto *function = cast<Function>(callee.getCallee());
  function->setConvergent();
  function->setDoesNotThrow();
  function->setWillReturn();
  return callee;
}

FunctionCallee declare_barrier(Module &module) {
  LLVMContext &context = module.getContext();
  return declare_convergent(module, "__runnel_barrier", Type::getVoidTy(context), Type::getInt32Ty(context));
}

FunctionCallee declare_all(Module &module) {
  Type *flag = Type::getInt1Ty(module.getContext());
  FunctionCallee callee = declare_convergent(module, "__runnel_tile_all", flag, flag);
  cast<Function>(callee.getCallee())->setDoesNotAccessMemory();
  return callee;
}

FunctionCallee declare_edge(Module &module) {
  return module.getOrInsertFunction("__runnel_tile_edge", Type::getVoidTy(module.getContext()));
}

FunctionCallee declare_stride(Module &module, Type *integer) {
  const std::string name = "__runnel_tile_stride." + std::to_string(integer->getIntegerBitWidth());
  FunctionCallee callee = declare_convergent(module, name, integer, integer);
  cast<Function>(callee.getCallee())->setDoesNotAccessMemory();
  return callee;
}

static Function *declare_shape_hint(Module &module, std::string name, Type *scalar) {
  raw_string_ostream(name) << *scalar;
  auto *function = cast<Function>(
      module.getOrInsertFunction(name, scalar, scalar, Type::getInt32Ty(module.getContext())).getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

FunctionCallee declare_flat(Module &module, Type *scalar) {
  Function *function = declare_shape_hint(module, "__runnel_tile_flat.", scalar);
  function->setConvergent();
  return function;
}

FunctionCallee declare_likely(Module &module, Type *scalar) {
  return declare_shape_hint(module, "__runnel_tile_likely.", scalar);
}

FunctionCallee declare_listed(Module &module, unsigned items) {
  Type *word = Type::getInt32Ty(module.getContext());
  FunctionCallee callee = module.getOrInsertFunction("__runnel_listed." + std::to_string(items), word,
                                                     FixedVectorType::get(word, items), word);
  auto *function = cast<Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return callee;
}

FunctionCallee declare_permute(Module &module, unsigned lanes) {
  Type *words = FixedVectorType::get(Type::getInt32Ty(module.getContext()), lanes);
  return module.getOrInsertFunction(permute_name, words, words, words, words);
}

} // namespace runnel::simd
