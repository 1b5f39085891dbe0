#include "simd/analysis/operation_costs.h"

#include "simd/analysis/small_tables.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_slow_real(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv || (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt);
}

bool is_real_call(const Instruction &instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && primitive_of(instruction) == Primitive::None;
}

bool is_reduction(const Instruction &instruction) {
  return isa<IntrinsicInst>(instruction) && !instruction.getType()->isVectorTy() &&
         !instruction.getType()->isAggregateType() && !instruction.mayReadOrWriteMemory() &&
         any_of(instruction.operands(), [](const Value *operand) { return operand->getType()->isVectorTy(); });
}

} // namespace

bool is_free(const Instruction &instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst, ExtractValueInst, InsertValueInst,
             AllocaInst>(instruction) ||
         instruction.isLifetimeStartOrEnd();
}

double OperationCosts::registers(Type *type) const {
  const double bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  return std::max(1.0, bits * layout_.lanes / (8 * target_.vector_bytes));
}

double OperationCosts::gather_cost(const Instruction &access, bool masked) const {
  const bool is_store = isa<StoreInst>(access);
  if (getLoadStoreType(&access)->isVectorTy())
    return std::max<double>(layout_.lanes, registers(getLoadStoreType(&access))) * (masked ? 1.7 : 1.3);
  const bool native =
      is_store ? target_.mask_registers && getLoadStoreType(&access)->getScalarSizeInBits() >= 32 : target_.fast_gather;
  if (!is_store && loads_lane_by_lane(access, shapes_)) return layout_.lanes * 1.1;
  if (native && layout_.lanes >= 8) return layout_.lanes * (is_store ? 1.1 : target_.slowed_gather ? 1.8 : 0.65) + 2;
  return layout_.lanes * (masked ? 1.7 : 1.3);
}

double OperationCosts::group_cost(const AccessGroup &group) const {
  const Instruction &access = group.anchor_access();
  const Shape address = shapes_.shape(getLoadStorePointerOperand(&access));
  const bool masked = shapes_.is_masked(access.getParent());
  const double vectors = registers(getLoadStoreType(&access));
  const double test = address.kind == Shape::Likely ? 3 : 0;
  const double length = group.record_length,
               shuffles = std::min(length * std::log2(length), length * group.member_count());
  double cost = 0;
  switch (group.kind) {
  case AccessGroup::Flat: cost = masked ? 1.5 : 0.5; break;
  case AccessGroup::Contiguous: cost = vectors + test; break;
  case AccessGroup::Interleaved: cost = vectors * (length + shuffles) + test; break;
  case AccessGroup::Table: cost = small_table_of(access, shapes_)->cost(target_); break;
  case AccessGroup::Chunks: cost = layout_.lanes * (masked ? 1.5 : 1) + vectors * shuffles; break;
  case AccessGroup::Scattered:
    cost = address.has_stride() && address.stride == 0 ? test + 1 : gather_cost(access, masked);
  }
  // Lanes far apart each need a cache line of their own, and there are few enough ways that they evict each other.
  if (group.kind >= AccessGroup::Chunks && address.kind != Shape::Likely) cost *= 1 + 0.1 * (layout_.parts() - 1);
  // A kernel is most likely written to walk its buffers along x. Across that, each lane misses the cache.
  if (group.kind == AccessGroup::Scattered && getLoadStoreAddressSpace(&access) == global_address_space &&
      (layout_.column_dimension == 1 || layout_.column_dimension == 2))
    cost *= 2;
  if (masked || isa<StoreInst>(access)) return cost * layout_.parts();
  return cost * (address.differs_by_column() ? layout_.columns : 1) * (address.by_row ? layout_.rows : 1);
}

double OperationCosts::narrow_cost(const Instruction &instruction) const {
  if (is_free(instruction) || (isa<CastInst>(instruction) && instruction.getType()->isIntOrPtrTy())) return 0;
  if (instruction.isAtomic()) return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? 1.5 : 15;
  if (is_real_call(instruction) || isa<MemIntrinsic>(instruction)) return 20;
  Type *type = isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  const double vectors = is_scalar() ? registers(type) : 1;
  if (instruction.isIntDivRem()) return (isa<Constant>(instruction.getOperand(1)) ? 1.5 : 8) * vectors;
  if (is_slow_real(instruction)) return type->isVectorTy() ? 6 * vectors : 3.5;
  if (isa<StoreInst>(instruction)) return vectors;
  // An element that is broadcast can be loaded so.
  if (!is_scalar() && isa<ExtractElementInst, InsertElementInst>(instruction)) return 0;
  const bool uses_vector_unit = type->isFPOrFPVectorTy() || type->isVectorTy() || isa<LoadInst>(instruction);
  return uses_vector_unit ? vector_operation * vectors : scalar_operation;
}

double OperationCosts::wide_cost(const Instruction &instruction) const {
  if (is_free(instruction)) return 0;
  if (is_reduction(instruction)) return layout_.lanes * 4;
  if (is_real_call(instruction) || instruction.mayReadOrWriteMemory()) {
    const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (atomic && shapes_.shape(atomic->getPointerOperand()).is_flat()) return 20;
    return primitive_of(instruction) != Primitive::None ? 1 : layout_.lanes * (narrow_cost(instruction) + 1);
  }
  double vectors = registers(instruction.getType());
  if (instruction.getNumOperands() > 0 && !isa<CallInst>(instruction))
    vectors = std::max(vectors, registers(instruction.getOperand(0)->getType()));
  if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return vectors;
  if (instruction.isIntDivRem()) return vectors * (isa<Constant>(instruction.getOperand(1)) ? 4 : 16);
  if (is_slow_real(instruction)) return vectors * target_.vector_bytes / 5;
  if (instruction.getOpcode() == Instruction::Mul) return vectors * (instruction.getType()->isIntegerTy(64) ? 2 : 1);
  // An extension that only feeds addresses is folded into them.
  if (isa<SExtInst, ZExtInst>(instruction) && all_of(instruction.users(), IsaPred<GetElementPtrInst>)) return 0;
  return vectors * vector_operation;
}

double OperationCosts::latency(const Instruction &instruction) const {
  if (is_free(instruction)) return 0;
  if (isa<LoadInst>(instruction)) {
    const bool gathers = is_wide(instruction.getOperand(0));
    return !gathers ? 6 : small_table_of(instruction, shapes_) ? 8 : 25;
  }
  if (is_slow_real(instruction) || instruction.isIntDivRem()) return 18;
  if (instruction.getOpcode() == Instruction::Mul) return is_wide(&instruction) ? 10 : 3;
  if (isa<CmpInst>(instruction)) return isa<FCmpInst>(instruction) ? 4 : 3;
  if (isa<SelectInst>(instruction)) return is_wide(&instruction) && !target_.mask_registers ? 2 : 1;
  return instruction.getType()->isFPOrFPVectorTy() ? 4 : 1;
}

} // namespace runnel::simd
