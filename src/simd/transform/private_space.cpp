#include "simd/transform/private_space.h"

#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {

PrivateObject PrivateSpace::allocate(LLVMContext &context, uint64_t size, Align alignment, uint64_t granule,
                                     bool crosses_barriers) {
  uint64_t &used = used_[crosses_barriers];
  const PrivateObject object{crosses_barriers, alignTo(used, std::max(alignment, Align(4))), alignTo(size, granule),
                             granule, memory_class(context, {"private", std::to_string(count_++)})};
  used = object.offset + object.size;
  return object;
}

Value *PrivateSpace::address(IRBuilder<> &builder, const PrivateObject &object, Value *offset) const {
  const Function &item = *builder.GetInsertBlock()->getParent();
  const bool lasting = object.crosses_barriers;
  Value *pitch = param(item, lasting ? Param::GroupPitch : Param::TileLanes);
  Value *slot = param(item, lasting ? Param::Linear : Param::TileSlot);
  const auto widen = [&](Value *value) { return builder.CreateZExt(value, builder.getInt64Ty(), "", true); };

  Value *start =
      builder.CreateMul(lasting ? widen(pitch) : builder.getInt64(tile_capacity_), builder.getInt64(object.offset));
  Value *address = builder.CreateInBoundsPtrAdd(param(item, lasting ? Param::GroupMemory : Param::TileMemory), start);
  Type *granule = ArrayType::get(builder.getInt8Ty(), object.granule);
  if (!offset) return builder.CreateInBoundsGEP(granule, address, widen(slot));

  if (object.is_passed) {
    // The constant stays outside, so that the fields of one struct share an address.
    using namespace PatternMatch;
    int64_t constant = 0;
    Value *rest = nullptr;
    for (const APInt *step = nullptr;
         match(offset, m_Add(m_Value(rest), m_APInt(step))) && step->countr_zero() >= Log2_64(object.granule);
         offset = rest)
      constant += step->getSExtValue() / static_cast<int64_t>(object.granule);
    Value *row = builder.CreateSExt(builder.CreateAShr(offset, Log2_64(object.granule)), builder.getInt64Ty());
    address = builder.CreateGEP(granule, address, builder.CreateAdd(builder.CreateMul(row, widen(pitch)), widen(slot)));
    return builder.CreateGEP(granule, address, builder.CreateMul(builder.getInt64(constant), widen(pitch)));
  }
  // One 32-bit index, where it is enough, halves the cost of a gather. It is signed, as kernels read just before
  // arrays.
  const auto extend = [&](Value *value) { return builder.CreateSExt(value, builder.getInt64Ty()); };
  Value *row = builder.CreateAShr(offset, Log2_64(object.granule));
  Value *index = object.size <= (1 << 16)
                     ? extend(builder.CreateNSWAdd(builder.CreateNSWMul(row, pitch), slot))
                     : builder.CreateAdd(builder.CreateMul(extend(row), widen(pitch)), widen(slot));
  return builder.CreateInBoundsGEP(granule, address, index);
}

} // namespace runnel::simd
