#include "compiler/spirv/reader.h"
#include "ir/spir.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;
using Ir = llvm::Instruction;

Value *convert_number(Reader &reader, const Instruction &in) {
  const bool from_real = is_contained({OpConvertFToU, OpConvertFToS, OpFConvert}, in.op);
  const bool to_real = is_contained({OpConvertSToF, OpConvertUToF, OpFConvert}, in.op);
  const bool from_signed = is_contained({OpConvertSToF, OpSConvert, OpSatConvertSToU}, in.op);
  const bool to_signed = is_contained({OpConvertFToS, OpSConvert, OpSatConvertUToS}, in.op);
  Value *source = from_real ? reader.reals(in[0]) : reader.integers(in[0]);
  Type *type = reader.type(in.type);
  expect(to_real ? type->isFPOrFPVectorTy() : type->isIntOrIntVectorTy(), "it cannot give that type");

  const bool saturates = in.op == OpSatConvertSToU || in.op == OpSatConvertUToS ||
                         (!to_real && reader.decoration(in.id, DecorationSaturatedConversion));
  const auto rounding = reader.decoration(in.id, DecorationFPRoundingMode);
  if (saturates || rounding)
    return reader.call("convert_" + opencl_type_name(*type, to_signed) + (saturates ? "_sat" : "") +
                           (rounding ? rounding_suffix((*rounding)[0]) : ""),
                       {{source, from_signed}});
  if (!from_real && !to_real) return reader.resize(source, type, from_signed);
  if (from_real != to_real)
    return reader.cast(from_real ? (to_signed ? Ir::FPToSI : Ir::FPToUI) : (from_signed ? Ir::SIToFP : Ir::UIToFP),
                       source, type);
  const bool widens = source->getType()->getScalarSizeInBits() < type->getScalarSizeInBits();
  return source->getType() == type ? source : reader.cast(widens ? Ir::FPExt : Ir::FPTrunc, source, type);
}

Value *reinterpret(Reader &reader, Value *source, Type *type) {
  Type *address = reader.builder.getInt64Ty();
  if (source->getType()->isPointerTy())
    return type->isPointerTy() ? reader.cast(Ir::AddrSpaceCast, source, type)
                               : reader.cast(Ir::BitCast, reader.cast(Ir::PtrToInt, source, address), type);
  return type->isPointerTy() ? reader.cast(Ir::IntToPtr, reader.cast(Ir::BitCast, source, address), type)
                             : reader.cast(Ir::BitCast, source, type);
}

Value *cast_if_there(Reader &reader, const Instruction &in) {
  Type *type = reader.type(in.type), *generic = reader.builder.getPtrTy(spir::Generic);
  expect(type->isPointerTy() &&
             is_contained({spir::Global, spir::Local, spir::Private}, type->getPointerAddressSpace()),
         "its result is not a global, local or private pointer");
  const unsigned space = type->getPointerAddressSpace();
  const char *name = space == spir::Global ? "__to_global" : space == spir::Local ? "__to_local" : "__to_private";
  auto *function = dyn_cast<Function>(reader.module.getOrInsertFunction(name, type, generic).getCallee());
  expect(function, "the module defines '{}' itself", name);
  function->setCallingConv(CallingConv::SPIR_FUNC);
  return reader.call(*function, reader.pointer(in[0]));
}

Value *semantics_of(Reader &reader, Value *pointer) {
  auto &builder = reader.builder;
  constexpr unsigned local_fence = 1;
  Value *fence = reader.call("get_fence", {{pointer, true, builder.getVoidTy()}});
  return builder.CreateSelect(builder.CreateICmpEQ(fence, builder.getInt32(local_fence)),
                              builder.getInt32(MemorySemanticsWorkgroupMemoryMask),
                              builder.getInt32(MemorySemanticsCrossWorkgroupMemoryMask));
}

} // namespace

const char *rounding_suffix(uint32_t mode) {
  constexpr const char *suffixes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  expect(mode < std::size(suffixes), "{} is not a rounding mode", mode);
  return suffixes[mode];
}

Result read_conversion(Reader &reader, const Instruction &in) {
  switch (in.op) {
  case OpConvertFToU:
  case OpConvertFToS:
  case OpConvertSToF:
  case OpConvertUToF:
  case OpUConvert:
  case OpSConvert:
  case OpFConvert:
  case OpSatConvertSToU:
  case OpSatConvertUToS: return convert_number(reader, in);
  case OpConvertPtrToU: return reader.cast(Ir::PtrToInt, reader.value(in[0]), reader.type(in.type));
  case OpConvertUToPtr: return reader.cast(Ir::IntToPtr, reader.value(in[0]), reader.type(in.type));
  case OpPtrCastToGeneric:
  case OpGenericCastToPtr:
  case OpPtrCastToCrossWorkgroupINTEL:
  case OpCrossWorkgroupCastToPtrINTEL:
    return reader.cast(Ir::AddrSpaceCast, reader.pointer(in[0]), reader.type(in.type));
  case OpGenericCastToPtrExplicit: return cast_if_there(reader, in);
  case OpGenericPtrMemSemantics: return semantics_of(reader, reader.pointer(in[0]));
  case OpBitcast: return reinterpret(reader, reader.value(in[0]), reader.type(in.type));
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
