#include "simd/analysis/operation_costs.h"

#include "simd/analysis/small_tables.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"
#include "simd/transform/prefetch.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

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

/// Vector units multiply such factors of a long product directly.
bool multiplies_halves(const Instruction &product) {
  return product.getType()->isIntegerTy(64) && all_of(product.operands(), [&](const Value *factor) {
           return computeKnownBits(factor, product.getDataLayout()).countMaxActiveBits() <= 32;
         });
}

} // namespace

bool is_free(const Instruction &instruction) {
  if (primitive_of(instruction) == Primitive::Likely) return true;
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst, ExtractValueInst, InsertValueInst,
             AllocaInst>(instruction) ||
         instruction.isLifetimeStartOrEnd() || primitive_of(instruction) == Primitive::Listed;
}

bool is_relaxed(const AtomicRMWInst &update) {
  return update.getOrdering() == AtomicOrdering::Monotonic && update.getSyncScopeID() != SyncScope::SingleThread;
}

bool is_often_idle(const Instruction &instruction) {
  using enum AtomicRMWInst::BinOp;
  const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
  return update && is_relaxed(*update) && is_contained({Min, Max, UMin, UMax, And, Or}, update->getOperation());
}

bool is_screened_by_gather(const Instruction &instruction, const ShapeAnalysis &shapes) {
  if (!is_often_idle(instruction) || !shapes.options().target.fast_gather ||
      shapes.shape(instruction.getOperand(0)).is_flat())
    return false;
  // With a constant it may be a way to read, again and again, and LLVM would move a gather out of that loop.
  return instruction.use_empty() || !isa<Constant>(instruction.getOperand(1));
}

double OperationCosts::registers(Type *type) const {
  const double bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
  return std::max(1.0, bits * layout_.lanes / (8 * target_.vector_bytes));
}

double OperationCosts::gather_cost(const Instruction &access, bool masked) const {
  const Costs::Memory &memory = costs_.memory;
  const bool is_store = isa<StoreInst>(access);
  const double lane = masked ? memory.masked_lane : memory.lane;
  if (getLoadStoreType(&access)->isVectorTy())
    return std::max<double>(layout_.lanes, registers(getLoadStoreType(&access))) * lane;
  const bool native =
      is_store ? target_.mask_registers && getLoadStoreType(&access)->getScalarSizeInBits() >= 32 : target_.fast_gather;
  if (!is_store && loads_lane_by_lane(access, shapes_)) return layout_.lanes * memory.strided_lane;
  if (!native || layout_.lanes < memory.fewest_gathered) return layout_.lanes * lane;
  const double gather_lane = target_.slowed_gather ? memory.slowed_gather_lane : memory.gather_lane;
  return layout_.lanes * (is_store ? memory.scatter_lane : gather_lane) + memory.gather_setup;
}

double OperationCosts::group_cost(const AccessGroup &group) const {
  if (group.rows > 1) return group_cost(group.with_rows_as_members()) / group.rows;
  const Costs::Memory &memory = costs_.memory;
  const Instruction &access = group.anchor_access();
  const Shape address = shapes_.shape(getLoadStorePointerOperand(&access));
  const bool masked = shapes_.is_masked(access.getParent());
  const double vectors = registers(getLoadStoreType(&access));
  const double test = address.kind == Shape::Likely ? memory.stride_test : 0;
  const double length = group.record_length,
               shuffles =
                   std::min(length * std::log2(length), length * group.member_count()) * costs_.operations.shuffle;
  double cost = 0;
  switch (group.kind) {
  case AccessGroup::Flat: cost = masked ? memory.masked_flat : memory.flat; break;
  case AccessGroup::Contiguous: cost = vectors * memory.vector + test; break;
  case AccessGroup::Interleaved: cost = vectors * (length * memory.vector + shuffles) + test; break;
  case AccessGroup::Patterned: cost = group.pieces.cost + (masked ? memory.stride_test : 0); break;
  case AccessGroup::Table: cost = small_table_of(access, shapes_)->cost(target_); break;
  case AccessGroup::Window: cost = memory.stride_test + 2 * memory.vector + group.member_count() * memory.table; break;
  case AccessGroup::Chunks:
    cost = layout_.lanes * (masked ? memory.masked_chunk_lane : memory.chunk_lane) + vectors * shuffles;
    break;
  case AccessGroup::Scattered:
    cost = address.has_stride() && address.stride == 0 ? test + memory.vector : gather_cost(access, masked);
  }
  // Lanes far apart each need a cache line of their own, and there are few enough ways that they evict each other.
  if (group.kind >= AccessGroup::Chunks && address.kind != Shape::Likely)
    cost *= 1 + memory.conflicts_per_part * (layout_.parts() - 1);
  // A kernel is most likely written to walk its buffers along x. Across that, each lane misses the cache.
  if (group.kind == AccessGroup::Scattered && getLoadStoreAddressSpace(&access) == global_address_space &&
      (layout_.column_dimension == 1 || layout_.column_dimension == 2))
    cost *= memory.across_rows_factor;
  if (masked || isa<StoreInst>(access)) return cost * layout_.parts();
  return cost * (address.differs_by_column() ? layout_.columns : 1) * (address.by_row ? layout_.rows : 1);
}

double OperationCosts::narrow_cost(const Instruction &instruction) const {
  const Costs::Operations &cycles = costs_.operations;
  if (is_free(instruction) || (isa<CastInst>(instruction) && instruction.getType()->isIntOrPtrTy())) return 0;
  if (is_often_idle(instruction)) return cycles.idle_atomic;
  if (instruction.isAtomic())
    return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? cycles.local_atomic : cycles.atomic;
  if (is_real_call(instruction) || isa<MemIntrinsic>(instruction)) return cycles.call;
  Type *type = isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
  const double vectors = is_scalar() ? registers(type) : 1;
  if (instruction.isIntDivRem())
    return (isa<Constant>(instruction.getOperand(1)) ? cycles.constant_division : cycles.division) * vectors;
  if (is_slow_real(instruction))
    return type->isVectorTy() ? cycles.vector_real_division * vectors : cycles.real_division;
  if (isa<StoreInst>(instruction)) return vectors * costs_.memory.vector;
  // An element that is broadcast can be loaded so.
  if (!is_scalar() && isa<ExtractElementInst, InsertElementInst>(instruction)) return 0;
  const bool uses_vector_unit = type->isFPOrFPVectorTy() || type->isVectorTy() || isa<LoadInst>(instruction);
  return uses_vector_unit ? cycles.vector * vectors : cycles.scalar;
}

double OperationCosts::wide_cost(const Instruction &instruction) const {
  const Costs::Operations &cycles = costs_.operations;
  if (is_free(instruction)) return 0;
  if (is_prefetch(instruction)) return layout_.lanes * cycles.vector;
  if (is_reduction(instruction)) return layout_.lanes * cycles.reduction_lane;
  if (is_real_call(instruction) || instruction.mayReadOrWriteMemory()) {
    const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction);
    if (atomic && shapes_.shape(atomic->getPointerOperand()).is_flat()) return cycles.shared_atomic;
    if (is_screened_by_gather(instruction, shapes_)) return layout_.lanes * cycles.idle_atomic / 2;
    return primitive_of(instruction) != Primitive::None
               ? cycles.collective
               : layout_.lanes * (narrow_cost(instruction) + cycles.lane_extraction);
  }
  // An element that data picks goes through memory, lane by lane.
  if (isa<ExtractElementInst, InsertElementInst>(instruction) &&
      !isa<Constant>(instruction.getOperand(instruction.getNumOperands() - 1)))
    return layout_.lanes * (costs_.memory.vector + 2 * cycles.lane_extraction);
  double vectors = registers(instruction.getType());
  if (instruction.getNumOperands() > 0 && !isa<CallInst>(instruction))
    vectors = std::max(vectors, registers(instruction.getOperand(0)->getType()));
  if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return vectors * cycles.shuffle;
  if (instruction.isIntDivRem())
    return vectors * (isa<Constant>(instruction.getOperand(1)) ? cycles.wide_constant_division : cycles.wide_division);
  if (is_slow_real(instruction)) return vectors * target_.vector_bytes / cycles.divided_bytes;
  if (instruction.getOpcode() == Instruction::Mul && !multiplies_halves(instruction))
    return vectors * (instruction.getType()->isIntegerTy(64) ? cycles.wide_long_multiply : cycles.wide_multiply);
  // An extension that only feeds addresses is folded into them.
  if (isa<SExtInst, ZExtInst>(instruction) && all_of(instruction.users(), IsaPred<GetElementPtrInst>)) return 0;
  return vectors * cycles.vector;
}

double OperationCosts::latency(const Instruction &instruction) const {
  const Costs::Latencies &cycles = costs_.latencies;
  if (is_free(instruction)) return 0;
  if (isa<LoadInst>(instruction)) {
    const bool gathers = is_wide(instruction.getOperand(0));
    return !gathers ? cycles.load : small_table_of(instruction, shapes_) ? cycles.table : cycles.gather;
  }
  if (is_slow_real(instruction) || instruction.isIntDivRem()) return cycles.division;
  if (instruction.getOpcode() == Instruction::Mul)
    return !is_wide(&instruction)           ? cycles.multiply
           : multiplies_halves(instruction) ? cycles.real
                                            : cycles.wide_multiply;
  if (isa<CmpInst>(instruction)) return isa<FCmpInst>(instruction) ? cycles.real_compare : cycles.compare;
  if (isa<SelectInst>(instruction)) return is_wide(&instruction) ? cycles.blend : cycles.simple;
  return instruction.getType()->isFPOrFPVectorTy() ? cycles.real : cycles.simple;
}

} // namespace runnel::simd
