// Atomics, fences and barriers.
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;
using Update = AtomicRMWInst;

/// Semantics that are no constant count as the strongest.
uint32_t semantics(const Reader &reader, Id id) { return reader.number(id).value_or(UINT32_MAX); }

AtomicOrdering ordering(uint32_t semantics) {
  if (semantics & MemorySemanticsSequentiallyConsistentMask) return AtomicOrdering::SequentiallyConsistent;
  const bool acquires = semantics & (MemorySemanticsAcquireMask | MemorySemanticsAcquireReleaseMask);
  const bool releases = semantics & (MemorySemanticsReleaseMask | MemorySemanticsAcquireReleaseMask);
  if (acquires) return releases ? AtomicOrdering::AcquireRelease : AtomicOrdering::Acquire;
  return releases ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
}

Type *atomic_type(Type *type) {
  expect((type->isIntegerTy() || type->isFloatingPointTy()) && type->getScalarSizeInBits() >= 32,
         "atomics take numbers of 32 or 64 bits");
  return type;
}

Value *update(Reader &reader, const Instruction &in, Update::BinOp operation, Value *operand) {
  Type *type = atomic_type(operand->getType());
  if (operation == Update::Xchg) // As the library does it.
    operand = reader.builder.CreateBitCast(operand, reader.builder.getIntNTy(type->getScalarSizeInBits()));
  else
    expect(Update::isFPOperation(operation) == type->isFloatingPointTy(), "its value has the wrong type");
  Value *old = reader.builder.CreateAtomicRMW(operation, reader.pointer(in[0]), operand, std::nullopt,
                                              ordering(semantics(reader, in[2])));
  return reader.builder.CreateBitCast(old, type);
}

Value *load(Reader &reader, const Instruction &in) {
  LoadInst *made = reader.builder.CreateLoad(atomic_type(reader.type(in.type)), reader.pointer(in[0]));
  made->setAtomic(AtomicCmpXchgInst::getStrongestFailureOrdering(ordering(semantics(reader, in[2]))));
  return made;
}

Value *store(Reader &reader, const Instruction &in, Value *value) {
  atomic_type(value->getType());
  const AtomicOrdering order = ordering(semantics(reader, in[2]));
  reader.builder.CreateStore(value, reader.pointer(in[0]))
      ->setAtomic(order == AtomicOrdering::Acquire || order == AtomicOrdering::AcquireRelease ? AtomicOrdering::Release
                                                                                              : order);
  return nullptr;
}

Value *compare_exchange(Reader &reader, const Instruction &in) {
  Value *desired = reader.integers(in[4]), *expected = reader.value(in[5], atomic_type(desired->getType()));
  Value *both = reader.builder.CreateAtomicCmpXchg(
      reader.pointer(in[0]), expected, desired, std::nullopt, ordering(semantics(reader, in[2])),
      AtomicCmpXchgInst::getStrongestFailureOrdering(ordering(semantics(reader, in[3]))));
  return reader.builder.CreateExtractValue(both, 0);
}

/// As cl_mem_fence_flags.
Operand fence_flags(Reader &reader, Id id) {
  const uint32_t bits = semantics(reader, id);
  return {reader.builder.getInt32((bits & MemorySemanticsWorkgroupMemoryMask ? 1 : 0) |
                                  (bits & MemorySemanticsCrossWorkgroupMemoryMask ? 2 : 0) |
                                  (bits & MemorySemanticsImageMemoryMask ? 4 : 0)),
          false};
}

bool reaches_beyond_group(const Reader &reader, Id scope) {
  return reader.number(scope).value_or(ScopeDevice) < ScopeWorkgroup;
}

Operand memory_scope(Reader &reader, Id scope) {
  constexpr unsigned work_group = 1, device = 2;
  return {.value = reader.builder.getInt32(reaches_beyond_group(reader, scope) ? device : work_group),
          .enumeration = "memory_scope"};
}

Value *fence(Reader &reader, const Instruction &in) {
  const AtomicOrdering order = ordering(semantics(reader, in[1]));
  if (order == AtomicOrdering::AcquireRelease && !reaches_beyond_group(reader, in[0]))
    return reader.call("mem_fence", fence_flags(reader, in[1]));
  const Operand named{.value = reader.builder.getInt32(static_cast<unsigned>(toCABI(order))),
                      .enumeration = "memory_order"};
  return reader.call("atomic_work_item_fence", {fence_flags(reader, in[1]), named, memory_scope(reader, in[0])});
}

Value *barrier(Reader &reader, const Instruction &in) {
  const std::optional<uint64_t> scope = reader.number(in[0]);
  expect(scope == ScopeWorkgroup || scope == ScopeSubgroup, "its scope is not the constant Workgroup or Subgroup");
  const char *name = scope == ScopeSubgroup ? "sub_group_barrier" : "work_group_barrier";
  if (!reaches_beyond_group(reader, in[1])) return reader.call(name, fence_flags(reader, in[2]));
  return reader.call(name, {fence_flags(reader, in[2]), memory_scope(reader, in[1])});
}

} // namespace

Result read_atomic(Reader &reader, const Instruction &in) {
  const auto with_value = [&](Update::BinOp operation) { return update(reader, in, operation, reader.value(in[3])); };
  switch (in.op) {
  case OpAtomicLoad: return load(reader, in);
  case OpAtomicStore: return store(reader, in, reader.value(in[3]));
  case OpAtomicCompareExchange:
  case OpAtomicCompareExchangeWeak: return compare_exchange(reader, in);
  case OpAtomicIIncrement:
  case OpAtomicIDecrement:
    expect(reader.type(in.type)->isIntegerTy(), "its result is not an integer");
    return update(reader, in, in.op == OpAtomicIIncrement ? Update::Add : Update::Sub,
                  ConstantInt::get(reader.type(in.type), 1));
  case OpAtomicExchange: return with_value(Update::Xchg);
  case OpAtomicIAdd: return with_value(Update::Add);
  case OpAtomicISub: return with_value(Update::Sub);
  case OpAtomicSMin: return with_value(Update::Min);
  case OpAtomicUMin: return with_value(Update::UMin);
  case OpAtomicSMax: return with_value(Update::Max);
  case OpAtomicUMax: return with_value(Update::UMax);
  case OpAtomicAnd: return with_value(Update::And);
  case OpAtomicOr: return with_value(Update::Or);
  case OpAtomicXor: return with_value(Update::Xor);
  case OpAtomicFAddEXT: return with_value(Update::FAdd);
  case OpAtomicFMinEXT: return with_value(Update::FMin);
  case OpAtomicFMaxEXT: return with_value(Update::FMax);
  case OpAtomicFlagTestAndSet:
    return reader.builder.CreateIsNotNull(update(reader, in, Update::Xchg, reader.builder.getInt32(1)));
  case OpAtomicFlagClear: return store(reader, in, reader.builder.getInt32(0));
  case OpMemoryBarrier: return fence(reader, in);
  case OpControlBarrier: return barrier(reader, in);
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
