// Arithmetic, logic and comparisons.
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;
using Ir = llvm::Instruction;

constexpr std::pair<Op, Ir::BinaryOps> binary_operations[] = {{OpIAdd, Ir::Add},
                                                              {OpISub, Ir::Sub},
                                                              {OpIMul, Ir::Mul},
                                                              {OpUDiv, Ir::UDiv},
                                                              {OpSDiv, Ir::SDiv},
                                                              {OpUMod, Ir::URem},
                                                              {OpSRem, Ir::SRem},
                                                              {OpBitwiseOr, Ir::Or},
                                                              {OpBitwiseXor, Ir::Xor},
                                                              {OpBitwiseAnd, Ir::And},
                                                              {OpLogicalOr, Ir::Or},
                                                              {OpLogicalAnd, Ir::And},
                                                              {OpShiftLeftLogical, Ir::Shl},
                                                              {OpShiftRightLogical, Ir::LShr},
                                                              {OpShiftRightArithmetic, Ir::AShr},
                                                              {OpFAdd, Ir::FAdd},
                                                              {OpFSub, Ir::FSub},
                                                              {OpFMul, Ir::FMul},
                                                              {OpFDiv, Ir::FDiv}};

using enum CmpInst::Predicate;
constexpr std::pair<Op, CmpInst::Predicate> comparisons[] = {{OpIEqual, ICMP_EQ},
                                                             {OpINotEqual, ICMP_NE},
                                                             {OpLogicalEqual, ICMP_EQ},
                                                             {OpLogicalNotEqual, ICMP_NE},
                                                             {OpPtrEqual, ICMP_EQ},
                                                             {OpPtrNotEqual, ICMP_NE},
                                                             {OpUGreaterThan, ICMP_UGT},
                                                             {OpSGreaterThan, ICMP_SGT},
                                                             {OpUGreaterThanEqual, ICMP_UGE},
                                                             {OpSGreaterThanEqual, ICMP_SGE},
                                                             {OpULessThan, ICMP_ULT},
                                                             {OpSLessThan, ICMP_SLT},
                                                             {OpULessThanEqual, ICMP_ULE},
                                                             {OpSLessThanEqual, ICMP_SLE},
                                                             {OpFOrdEqual, FCMP_OEQ},
                                                             {OpFUnordEqual, FCMP_UEQ},
                                                             {OpFOrdNotEqual, FCMP_ONE},
                                                             {OpFUnordNotEqual, FCMP_UNE},
                                                             {OpFOrdLessThan, FCMP_OLT},
                                                             {OpFUnordLessThan, FCMP_ULT},
                                                             {OpFOrdGreaterThan, FCMP_OGT},
                                                             {OpFUnordGreaterThan, FCMP_UGT},
                                                             {OpFOrdLessThanEqual, FCMP_OLE},
                                                             {OpFUnordLessThanEqual, FCMP_ULE},
                                                             {OpFOrdGreaterThanEqual, FCMP_OGE},
                                                             {OpFUnordGreaterThanEqual, FCMP_UGE},
                                                             {OpLessOrGreater, FCMP_ONE},
                                                             {OpOrdered, FCMP_ORD},
                                                             {OpUnordered, FCMP_UNO}};

constexpr std::pair<Op, const char *> builtins[] = {
    {OpIsNan, "isnan"},        {OpIsInf, "isinf"}, {OpIsFinite, "isfinite"}, {OpIsNormal, "isnormal"},
    {OpSignBitSet, "signbit"}, {OpFRem, "fmod"},   {OpBitCount, "popcount"}, {OpBitReverse, "bit_reverse"}};

template <class T, size_t N> std::optional<T> look_up(const std::pair<Op, T> (&table)[N], Op op) {
  const auto *found = std::ranges::find(table, op, &std::pair<Op, T>::first);
  return found == std::end(table) ? std::nullopt : std::optional(found->second);
}

Value *with_flags(const Reader &reader, Id id, Value *value) {
  auto *made = cast<Ir>(value);
  if (isa<OverflowingBinaryOperator>(made)) {
    made->setHasNoSignedWrap(reader.decoration(id, DecorationNoSignedWrap).has_value());
  } else if (const auto mode = reader.decoration(id, DecorationFPFastMathMode); mode && isa<FPMathOperator>(made)) {
    const auto allows = [&](uint32_t bit) { return ((*mode)[0] & (bit | FPFastMathModeFastMask)) != 0; };
    made->setHasNoSignedZeros(allows(FPFastMathModeNSZMask));
    made->setHasAllowReciprocal(allows(FPFastMathModeAllowRecipMask));
    made->setHasAllowContract(allows(FPFastMathModeAllowContractFastINTELMask));
    made->setHasAllowReassoc(allows(FPFastMathModeAllowReassocINTELMask));
  }
  return made;
}

Value *binary(Reader &reader, const Instruction &in, Ir::BinaryOps operation) {
  const bool is_real = is_contained({Ir::FAdd, Ir::FSub, Ir::FMul, Ir::FDiv}, operation);
  Value *a = is_real ? reader.reals(in[0]) : reader.integers(in[0]);
  Value *b =
      Ir::isShift(operation) ? reader.resize(reader.integers(in[1]), a->getType()) : reader.value(in[1], a->getType());
  return with_flags(reader, in.id, reader.builder.CreateBinOp(operation, a, b));
}

Value *compare(Reader &reader, const Instruction &in, CmpInst::Predicate predicate) {
  Value *a = CmpInst::isFPPredicate(predicate)               ? reader.reals(in[0])
             : in.op == OpPtrEqual || in.op == OpPtrNotEqual ? reader.pointer(in[0])
                                                             : reader.integers(in[0]);
  return reader.builder.CreateCmp(predicate, a, reader.value(in[1], a->getType()));
}

/// The remainder with the sign of the divisor.
Value *modulo(Reader &reader, const Instruction &in) {
  auto &builder = reader.builder;
  const bool is_real = in.op == OpFMod;
  Value *a = is_real ? reader.reals(in[0]) : reader.integers(in[0]), *b = reader.value(in[1], a->getType());
  Value *zero = Constant::getNullValue(a->getType());
  Value *rest = is_real ? reader.call("fmod", {{a}, {b}}) : builder.CreateSRem(a, b);
  const auto is_negative = [&](Value *x) { return builder.CreateCmp(is_real ? FCMP_OLT : ICMP_SLT, x, zero); };
  Value *differs = builder.CreateXor(is_negative(rest), is_negative(b));
  differs = builder.CreateAnd(differs, builder.CreateCmp(is_real ? FCMP_ONE : ICMP_NE, rest, zero));
  Value *result = builder.CreateSelect(differs, builder.CreateBinOp(is_real ? Ir::FAdd : Ir::Add, rest, b), rest);
  return is_real ? reader.call("copysign", {{result}, {b}}) : result;
}

Value *with_second_word(Reader &reader, const Instruction &in) {
  auto &builder = reader.builder;
  Value *a = reader.integers(in[0]), *b = reader.value(in[1], a->getType());
  Value *low = builder.CreateBinOp(in.op == OpIAddCarry ? Ir::Add : in.op == OpISubBorrow ? Ir::Sub : Ir::Mul, a, b);
  const bool is_signed = in.op == OpSMulExtended;
  Value *high = in.op == OpIAddCarry    ? builder.CreateICmpULT(low, a)
                : in.op == OpISubBorrow ? builder.CreateICmpULT(a, b)
                                        : reader.call("mul_hi", {{a, is_signed}, {b, is_signed}});
  Type *pair = reader.type(in.type);
  expect(pair->isStructTy() && pair->subtypes() == ArrayRef{a->getType(), a->getType()}, "its result is not a pair");
  return builder.CreateInsertValue(builder.CreateInsertValue(Constant::getNullValue(pair), low, 0),
                                   reader.resize(high, a->getType()), 1);
}

Value *fold_components(Reader &reader, Value *vector, Ir::BinaryOps operation) {
  Value *result = reader.builder.CreateExtractElement(vector, uint64_t{0});
  for (unsigned index = 1; index < cast<FixedVectorType>(vector->getType())->getNumElements(); ++index)
    result = reader.builder.CreateBinOp(operation, result, reader.builder.CreateExtractElement(vector, index));
  return result;
}

Value *real_dot(Reader &reader, const Instruction &in) {
  Value *a = reader.reals(in[0]), *b = reader.value(in[1], reader.vector(in[0])->getType());
  if (cast<FixedVectorType>(a->getType())->getNumElements() <= 4) return reader.call("dot", {{a}, {b}});
  return fold_components(reader, reader.builder.CreateFMul(a, b), Ir::FAdd);
}

Value *integer_dot(Reader &reader, const Instruction &in) {
  const bool saturates = in.op >= OpSDotAccSat;
  const auto op = static_cast<Op>(saturates ? in.op - (OpSDotAccSat - OpSDot) : in.op);
  Type *type = reader.type(in.type);
  expect(type->isIntegerTy(), "its result is not an integer");
  const auto widened = [&](Id id, bool is_signed) {
    Value *factors = reader.integers(id);
    if (!factors->getType()->isVectorTy())
      factors = reader.cast(Ir::BitCast, factors, FixedVectorType::get(reader.builder.getInt8Ty(), 4));
    return reader.resize(factors, factors->getType()->getWithNewType(type), is_signed);
  };
  Value *a = widened(in[0], op != OpUDot), *b = widened(in[1], op == OpSDot);
  expect(a->getType() == b->getType(), "its operands differ in length");
  Value *sum = fold_components(reader, reader.builder.CreateMul(a, b), Ir::Add);
  return saturates ? reader.call("add_sat", {{sum, op != OpUDot}, {reader.value(in[2], type), op != OpUDot}}) : sum;
}

Value *select(Reader &reader, const Instruction &in) {
  Value *condition = reader.integers(in[0]), *yes = reader.value(in[1]), *no = reader.value(in[2]);
  expect(!SelectInst::areInvalidOperands(condition, yes, no), "its operands do not fit each other");
  return reader.builder.CreateSelect(condition, yes, no);
}

Value *scale(Reader &reader, const Instruction &in) {
  const auto *type = cast<FixedVectorType>(reader.vector(in[0])->getType());
  Value *factor = reader.builder.CreateVectorSplat(type->getNumElements(), reader.value(in[1], type->getElementType()));
  return with_flags(reader, in.id, reader.builder.CreateFMul(reader.reals(in[0]), factor));
}

} // namespace

Result read_arithmetic(Reader &reader, const Instruction &in) {
  auto &builder = reader.builder;
  if (const auto operation = look_up(binary_operations, in.op)) return binary(reader, in, *operation);
  if (const auto predicate = look_up(comparisons, in.op)) return compare(reader, in, *predicate);
  if (const auto name = look_up(builtins, in.op))
    return reader.call(*name, to_vector(map_range(in.operands, [&](Id id) { return Operand{reader.value(id)}; })),
                       reader.type(in.type));
  switch (in.op) {
  case OpSNegate: return with_flags(reader, in.id, builder.CreateNeg(reader.integers(in[0])));
  case OpFNegate: return builder.CreateFNeg(reader.reals(in[0]));
  case OpNot:
  case OpLogicalNot: return builder.CreateNot(reader.integers(in[0]));
  case OpSMod:
  case OpFMod: return modulo(reader, in);
  case OpIAddCarry:
  case OpISubBorrow:
  case OpUMulExtended:
  case OpSMulExtended: return with_second_word(reader, in);
  case OpAny:
  case OpAll: {
    // Clang gives these OpenCL C's own operand, an integer whose top bits count.
    Value *truths = reader.integers(in[0]);
    if (!truths->getType()->isIntOrIntVectorTy(1)) truths = reader.builder.CreateIsNeg(truths);
    return truths->getType()->isVectorTy() ? fold_components(reader, truths, in.op == OpAny ? Ir::Or : Ir::And)
                                           : truths;
  }
  case OpDot: return real_dot(reader, in);
  case OpSDot:
  case OpUDot:
  case OpSUDot:
  case OpSDotAccSat:
  case OpUDotAccSat:
  case OpSUDotAccSat: return integer_dot(reader, in);
  case OpSelect: return select(reader, in);
  case OpVectorTimesScalar: return scale(reader, in);
  case OpBitFieldInsert:
    return reader.call("bitfield_insert", {{reader.integers(in[0])},
                                           {reader.integers(in[1])},
                                           {reader.as_word(in[2]), false},
                                           {reader.as_word(in[3]), false}});
  case OpBitFieldSExtract:
  case OpBitFieldUExtract:
    return reader.call(in.op == OpBitFieldSExtract ? "bitfield_extract_signed" : "bitfield_extract_unsigned",
                       {{reader.integers(in[0])}, {reader.as_word(in[1]), false}, {reader.as_word(in[2]), false}});
  case OpExpectKHR: return reader.value(in[0]);
  case OpAssumeTrueKHR: return nullptr;
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
