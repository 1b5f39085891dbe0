// Types, constants and variables outside functions.
#include "compiler/spirv/grammar.h"
#include "compiler/spirv/reader.h"
#include "ir/spir.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

/// Keeps sizes far from overflow.
constexpr uint64_t largest_type_bytes = uint64_t{1} << 40;

unsigned address_space_of(uint32_t storage) {
  switch (storage) {
  case StorageClassFunction:
  case StorageClassInput:
  case StorageClassImage: return spir::Private;
  case StorageClassCrossWorkgroup:
  case StorageClassDeviceOnlyINTEL:
  case StorageClassHostOnlyINTEL: return spir::Global;
  case StorageClassUniformConstant: return spir::Constant;
  case StorageClassWorkgroup: return spir::Local;
  case StorageClassGeneric: return spir::Generic;
  default: fail(CL_OUT_OF_RESOURCES, "the storage class {} is not supported", enumerant_name("StorageClass", storage));
  }
}

Type *sized_type(const Reader &reader, Id id) {
  Type *type = reader.type(id);
  expect(type->isSized(), "the type %{} has no size", id);
  return type;
}

uint64_t size_of(const Reader &reader, Type *type) { return reader.module.getDataLayout().getTypeAllocSize(type); }

Type *image_type(const Instruction &image, LLVMContext &context) {
  const uint32_t dimensions = image[1], access = image.size() > 7 ? image[7] : 0;
  expect((dimensions <= Dim3D || dimensions == DimBuffer) && !image[4] && access <= AccessQualifierReadWrite,
         "this kind of image is not supported");
  return TargetExtType::get(context, "spirv.Image", Type::getVoidTy(context),
                            {dimensions, image[2] == 1, image[3] != 0, 0, 0, 0, access});
}

Type *struct_type(const Reader &reader, const Instruction &record) {
  const auto members = to_vector(map_range(record.operands, [&](Id member) { return sized_type(reader, member); }));
  Type *type = StructType::create(reader.module.getContext(), members, reader.name_of(record.id),
                                  reader.decoration(record.id, DecorationCPacked).has_value());
  expect(size_of(reader, type) <= largest_type_bytes, "the struct is too large");
  return type;
}

Type *function_type(const Reader &reader, const Instruction &function) {
  Type *result = reader.type(function[0]);
  expect(result->isVoidTy() || result->isSized(), "a function cannot return that type");
  return FunctionType::get(
      result, to_vector(map_range(function.from(1), [&](Id id) { return sized_type(reader, id); })), false);
}

Type *read_type(const Reader &reader, const Instruction &type) {
  LLVMContext &context = reader.module.getContext();
  switch (type.op) {
  case OpTypeVoid: return Type::getVoidTy(context);
  case OpTypeBool: return Type::getInt1Ty(context);
  case OpTypeInt:
    expect(is_contained({8U, 16U, 32U, 64U}, type[0]), "integers of {} bits are not supported", type[0]);
    return Type::getIntNTy(context, type[0]);
  case OpTypeFloat:
    expect(is_contained({16U, 32U, 64U}, type[0]) && type.size() == 1, "this floating-point format is not supported");
    return type[0] == 16   ? Type::getHalfTy(context)
           : type[0] == 32 ? Type::getFloatTy(context)
                           : Type::getDoubleTy(context);
  case OpTypeVector: {
    Type *element = reader.type(type[0]);
    expect((element->isIntegerTy() || element->isFloatingPointTy()) && is_contained({2U, 3U, 4U, 8U, 16U}, type[1]),
           "a vector has 2, 3, 4, 8 or 16 numbers");
    return FixedVectorType::get(element, type[1]);
  }
  case OpTypeArray: {
    Type *element = sized_type(reader, type[0]);
    const uint64_t length = reader.number(type[1]).value_or(UINT64_MAX);
    expect(length <= largest_type_bytes / std::max<uint64_t>(size_of(reader, element), 1) && length <= UINT32_MAX,
           "the array's length is too large, or no constant");
    return ArrayType::get(element, length);
  }
  case OpTypeStruct: return struct_type(reader, type);
  case OpTypeOpaque: return StructType::create(context, type.text(0));
  case OpTypePointer: return PointerType::get(context, address_space_of(type[0]));
  case OpTypeFunction: return function_type(reader, type);
  case OpTypeImage: return image_type(type, context);
  case OpTypeSampler: return TargetExtType::get(context, "spirv.Sampler");
  case OpTypeEvent: return TargetExtType::get(context, "spirv.Event");
  case OpTypeSampledImage:
    return StructType::get(sized_type(reader, type[0]), TargetExtType::get(context, "spirv.Sampler"));
  default: return nullptr;
  }
}

Constant *null_value(Type *type) {
  expect(type->isSized(), "the type has no size");
  return type->isTargetExtTy() && !cast<TargetExtType>(type)->hasProperty(TargetExtType::HasZeroInit)
             ? PoisonValue::get(type)
             : Constant::getNullValue(type);
}

Constant *scalar(const Reader &reader, const Instruction &constant, uint64_t bits) {
  Type *type = reader.type(constant.type);
  expect(type->isIntegerTy() || type->isFloatingPointTy(), "its type is not a scalar");
  if (const auto number = reader.decoration(constant.id, DecorationSpecId))
    if (const auto given = reader.specialisations.find((*number)[0]); given != reader.specialisations.end())
      bits = type->isIntegerTy(1) ? given->second != 0 : given->second;
  const APInt value(type->getScalarSizeInBits(), bits, false, true);
  return type->isIntegerTy() ? ConstantInt::get(type, value)
                             : ConstantFP::get(type, APFloat(type->getFltSemantics(), value));
}

Constant *composite(const Reader &reader, const Instruction &constant) {
  Type *type = reader.type(constant.type);
  const uint64_t count = type->isVectorTy()   ? cast<FixedVectorType>(type)->getNumElements()
                         : type->isArrayTy()  ? type->getArrayNumElements()
                         : type->isStructTy() ? type->getStructNumElements()
                                              : UINT64_MAX;
  expect(count == constant.size() && type->isSized(), "its constituents do not fit its type");
  SmallVector<Constant *> parts;
  for (const auto [index, part] : enumerate(constant.operands)) {
    parts.push_back(reader.constant(part));
    expect(parts.back()->getType() == GetElementPtrInst::getTypeAtIndex(type, index) && !isa<Function>(parts.back()),
           "%{} has the wrong type", part);
  }
  if (type->isVectorTy()) return ConstantVector::get(parts);
  return type->isArrayTy() ? ConstantArray::get(cast<ArrayType>(type), parts)
                           : ConstantStruct::get(cast<StructType>(type), parts);
}

/// Makes the instruction as in a function, and folds it.
Constant *evaluate(Reader &reader, const Instruction &constant) {
  const auto op = static_cast<Op>(constant[0]);
  const bool is_pure = (op >= OpAccessChain && op <= OpInBoundsPtrAccessChain) ||
                       (op >= OpVectorShuffle && op <= OpCompositeInsert) || (op >= OpConvertFToU && op <= OpFMod) ||
                       (op >= OpLogicalEqual && op <= OpNot);
  if (!is_pure) expect(false, "{} cannot make a constant", describe({op}));
  const auto erase = [](Function *function) { function->eraseFromParent(); };
  const std::unique_ptr<Function, decltype(erase)> scratch(Function::Create(
      FunctionType::get(reader.builder.getVoidTy(), false), GlobalValue::InternalLinkage, "", reader.module));
  BasicBlock *block = BasicBlock::Create(reader.module.getContext(), "", scratch.get());
  reader.builder.SetInsertPoint(block);
  WeakTrackingVH result = read_operation(reader, {op, constant.type, constant.id, constant.from(1)});
  reader.builder.ClearInsertionPoint();
  for (llvm::Instruction &step : *block)
    if (Constant *folded = ConstantFoldInstruction(&step, reader.module.getDataLayout()))
      step.replaceAllUsesWith(folded);
  expect(isa_and_nonnull<Constant>(result), "its value cannot be worked out");
  return cast<Constant>(result);
}

Constant *variable(const Reader &reader, const Instruction &declared) {
  Type *type = reader.pointee(declared.type);
  const unsigned space = reader.type(declared.type)->getPointerAddressSpace();
  expect(type->isSized() && !type->isTargetExtTy() && space != spir::Generic, "a variable cannot have this type here");
  Constant *initial = declared.size() > 1 ? reader.constant(declared[1]) : null_value(type);
  expect(initial->getType() == type && !isa<Function>(initial), "the initialiser has the wrong type");
  const bool is_constant =
      space == spir::Constant || (space != spir::Local && reader.decoration(declared.id, DecorationConstant));
  expect(space != spir::Private || is_constant, "a variable outside a function cannot be private");
  auto *made = new GlobalVariable(reader.module, type, is_constant, GlobalValue::InternalLinkage,
                                  space == spir::Local ? UndefValue::get(type) : initial, "", nullptr,
                                  GlobalValue::NotThreadLocal, space);
  const auto alignment = reader.decoration(declared.id, DecorationAlignment);
  made->setAlignment(std::max(Align(alignment ? std::bit_floor(std::clamp((*alignment)[0], 1U, 1U << 16)) : 1),
                              reader.module.getDataLayout().getABITypeAlign(type)));
  set_linkage(reader, declared.id, *made);
  if (const auto linkage = reader.decoration(declared.id, DecorationLinkageAttributes);
      linkage && linkage->operands.back() == LinkageTypeImport)
    made->setInitializer(nullptr);
  return made;
}

Constant *read_constant(Reader &reader, const Instruction &constant) {
  switch (constant.op) {
  case OpConstantTrue:
  case OpSpecConstantTrue: return scalar(reader, constant, 1);
  case OpConstantFalse:
  case OpSpecConstantFalse: return scalar(reader, constant, 0);
  case OpConstant:
  case OpSpecConstant:
    return scalar(reader, constant, constant[0] | (constant.size() > 1 ? uint64_t{constant[1]} << 32 : 0));
  case OpConstantComposite:
  case OpSpecConstantComposite: return composite(reader, constant);
  case OpUndef:
  case OpConstantNull: return null_value(reader.type(constant.type));
  case OpSpecConstantOp: return evaluate(reader, constant);
  case OpVariable: return variable(reader, constant);
  default: return nullptr;
  }
}

} // namespace

void set_linkage(const Reader &reader, Id id, GlobalObject &symbol) {
  const std::optional<Instruction> linkage = reader.decoration(id, DecorationLinkageAttributes);
  size_t next = 0;
  std::string name = linkage ? linkage->text(next) : reader.name_of(id);
  // LLVM would take it for one of its own.
  if (name.starts_with("llvm.") || name.starts_with('\1')) name.insert(0, "_");
  if (linkage) {
    expect(!name.empty(), "a symbol that is linked has no name");
    symbol.setLinkage((*linkage)[next] == LinkageTypeLinkOnceODR ? GlobalValue::LinkOnceODRLinkage
                                                                 : GlobalValue::ExternalLinkage);
    if (GlobalValue *other = reader.module.getNamedValue(name); other && other->hasLocalLinkage())
      other->setName(name + ".own");
  }
  symbol.setName(name);
}

bool read_declaration(Reader &reader, const Instruction &instruction) {
  // These are made wherever they are used.
  if (instruction.op == OpConstantSampler ||
      (instruction.op == OpVariable && reader.decoration(instruction.id, DecorationBuiltIn)))
    return true;
  if (instruction.op == OpTypeForwardPointer) {
    reader.set_type(instruction[0], read_type(reader, {OpTypePointer, 0, 0, instruction.from(1)}));
  } else if (Type *type = read_type(reader, instruction)) {
    reader.set_type(instruction.id, type);
  } else if (Constant *constant = read_constant(reader, instruction)) {
    reader.define(instruction.id, constant);
  } else {
    return false;
  }
  return true;
}

} // namespace runnel::spirv
