// Variables, addresses, loads, stores and copies.
#include "compiler/spirv/reader.h"

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

struct Access {
  MaybeAlign alignment;
  bool is_volatile = false;

  /// From the memory operands that start at `first`. Returns where they end.
  size_t read(const Instruction &in, size_t first) {
    if (first >= in.size()) return first;
    const uint32_t mask = in[first++];
    is_volatile |= mask & MemoryAccessVolatileMask;
    if (mask & MemoryAccessAlignedMask) alignment = Align(std::bit_floor(std::clamp(in[first++], 1U, 1U << 16)));
    return first + std::popcount(mask & (MemoryAccessAliasScopeINTELMaskMask | MemoryAccessNoAliasINTELMaskMask));
  }
  static Access of(const Instruction &in, size_t first) {
    Access access;
    access.read(in, first);
    return access;
  }
};

Type *sized(Type *type) {
  expect(type->isSized(), "what the pointer points to has no size");
  return type;
}

/// A Boolean is a byte in memory, as it is for Clang. Work-items' single bits would be packed.
Type *as_stored(Type *type) { return type->isIntegerTy(1) ? Type::getInt8Ty(type->getContext()) : type; }

uint64_t pointee_size(const Reader &reader, Id pointer) {
  return reader.module.getDataLayout().getTypeAllocSize(sized(reader.pointee_of(pointer)));
}

Value *variable(Reader &reader, const Instruction &in) {
  Type *type = reader.pointee(in.type);
  AllocaInst *made = reader.new_variable(as_stored(type));
  if (const auto alignment = reader.decoration(in.id, DecorationAlignment))
    made->setAlignment(std::max(made->getAlign(), Align(std::bit_floor(std::clamp((*alignment)[0], 1U, 1U << 16)))));
  made->setName(reader.name_of(in.id));
  if (in.size() > 1) reader.builder.CreateStore(reader.resize(reader.value(in[1], type), as_stored(type)), made);
  return made;
}

Value *load(Reader &reader, const Instruction &in) {
  Type *type = sized(reader.type(in.type));
  if (Value *builtin = read_builtin_variable(reader, in[0])) return builtin;
  expect(reader.pointee_of(in[0]) == type, "its result type is not what the pointer points to");
  const Access access = Access::of(in, 1);
  Value *loaded =
      reader.builder.CreateAlignedLoad(as_stored(type), reader.pointer(in[0]), access.alignment, access.is_volatile);
  return loaded->getType() == type ? loaded : reader.resize(loaded, type);
}

Value *store(Reader &reader, const Instruction &in) {
  Value *address = reader.pointer(in[0]);
  const Access access = Access::of(in, 2);
  Value *value = reader.value(in[1], reader.pointee_of(in[0]));
  reader.builder.CreateAlignedStore(reader.resize(value, as_stored(value->getType())), address, access.alignment,
                                    access.is_volatile);
  return nullptr;
}

Value *copy(Reader &reader, const Instruction &in) {
  const bool has_size = in.op == OpCopyMemorySized;
  Access target;
  const size_t second = target.read(in, has_size ? 3 : 2);
  Access source = target;
  source.read(in, second);
  Value *to = reader.pointer(in[0]), *from = reader.pointer(in[1]);
  Value *size = has_size ? reader.integers(in[2]) : reader.builder.getInt64(pointee_size(reader, in[0]));
  if (const auto known = has_size ? reader.number(in[2]) : std::nullopt) size = reader.builder.getInt64(*known);
  reader.builder.CreateMemCpy(to, target.alignment, from, source.alignment,
                              reader.resize(size, reader.builder.getInt64Ty()), source.is_volatile);
  return nullptr;
}

Value *address(Reader &reader, const Instruction &in) {
  const bool has_element = in.op == OpPtrAccessChain || in.op == OpInBoundsPtrAccessChain;
  Value *base = reader.pointer(in[0]);
  Type *whole = sized(reader.pointee_of(in[0])), *part = nullptr;
  SmallVector<Value *> indices;
  if (!has_element) indices.push_back(reader.builder.getInt64(0)), part = whole;
  for (const Id id : in.from(1)) {
    Value *index = reader.integers(id);
    expect(index->getType()->isIntegerTy(), "the index %{} is not a scalar", id);
    if (part && part->isStructTy())
      index = reader.builder.getInt32(std::min<uint64_t>(reader.number(id).value_or(UINT32_MAX), UINT32_MAX));
    part = part ? GetElementPtrInst::getTypeAtIndex(part, index) : whole;
    expect(part, "the index %{} leads to no member", id);
    indices.push_back(index);
  }
  const bool in_bounds = in.op == OpInBoundsAccessChain || in.op == OpInBoundsPtrAccessChain;
  return reader.builder.CreateGEP(whole, base, indices, "",
                                  in_bounds ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::none());
}

Value *difference(Reader &reader, const Instruction &in) {
  auto &builder = reader.builder;
  Value *a = builder.CreatePtrToInt(reader.pointer(in[0]), builder.getInt64Ty());
  Value *bytes = builder.CreateSub(a, builder.CreatePtrToInt(reader.pointer(in[1]), builder.getInt64Ty()));
  return reader.resize(builder.CreateSDiv(bytes, builder.getInt64(pointee_size(reader, in[0]))), reader.type(in.type),
                       true);
}

} // namespace

Result read_memory(Reader &reader, const Instruction &in) {
  switch (in.op) {
  case OpVariable: return variable(reader, in);
  case OpLoad: return load(reader, in);
  case OpStore: return store(reader, in);
  case OpCopyMemory:
  case OpCopyMemorySized: return copy(reader, in);
  case OpAccessChain:
  case OpInBoundsAccessChain:
  case OpPtrAccessChain:
  case OpInBoundsPtrAccessChain: return address(reader, in);
  case OpPtrDiff: return difference(reader, in);
  case OpSizeOf: return reader.resize(reader.builder.getInt64(pointee_size(reader, in[0])), reader.type(in.type));
  case OpLifetimeStart:
  case OpLifetimeStop: {
    // LLVM follows whole variables only.
    auto *whole = dyn_cast<AllocaInst>(reader.pointer(in[0])->stripPointerCasts());
    if (whole)
      in.op == OpLifetimeStart ? reader.builder.CreateLifetimeStart(whole) : reader.builder.CreateLifetimeEnd(whole);
    return nullptr;
  }
  default: return std::nullopt;
  }
}

} // namespace runnel::spirv
