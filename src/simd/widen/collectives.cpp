#include "simd/widen/collectives.h"

#include "simd/item_function.h"
#include "simd/widen/known_runs.h"
#include "simd/widen/per_lane.h"
#include "simd/widen/shuffles.h"
#include "support/invariant.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace runnel::simd {
namespace {

using Combiner = function_ref<Value *(Value *, Value *)>;

// The numbers of builtins/primitives.h.
enum Operation : uint8_t { Add, Multiply, Minimum, Maximum, And, Or, Xor };
enum Mode : uint8_t { Reduce, InclusiveScan, ExclusiveScan };

Value *shift_up(Tile &tile, Value *values, Value *identity, unsigned distance) {
  const unsigned lanes = tile.layout.lanes;
  return permute(tile.builder, values, identity, lanes,
                 [&](unsigned lane) { return lane < distance ? lanes + lane : lane - distance; });
}

Value *inclusive_scan(Tile &tile, Value *values, Value *identity, Combiner combine) {
  for (unsigned distance = 1; distance < tile.layout.lanes; distance *= 2)
    values = combine(shift_up(tile, values, identity, distance), values);
  return values;
}

/// Leaves each cluster's total in all its lanes.
Value *butterfly(Tile &tile, Value *values, unsigned cluster, Combiner combine) {
  for (unsigned distance = std::min(cluster, tile.layout.lanes) / 2; distance > 0; distance /= 2)
    values = combine(values, permute(tile.builder, values, nullptr, tile.layout.lanes,
                                     [&](unsigned lane) { return lane ^ distance; }));
  return values;
}

unsigned constant_argument(const CallInst &call, unsigned index) {
  const auto *constant = dyn_cast<ConstantInt>(call.getArgOperand(index));
  invariant(constant, "a sub-group's operation and cluster size are constants");
  return constant->getZExtValue();
}

Value *apply(IRBuilder<> &builder, const CallInst &call, Value *a, Value *b) {
  const bool is_real = call.getType()->isFloatingPointTy();
  const bool is_signed = !call.getCalledFunction()->getName().contains("combine_u");
  const auto extreme = [&](Intrinsic::ID real, Intrinsic::ID with_sign, Intrinsic::ID without) {
    return builder.CreateBinaryIntrinsic(is_real ? real : is_signed ? with_sign : without, a, b);
  };
  switch (constant_argument(call, 2)) {
  case Add: return builder.CreateBinOp(is_real ? Instruction::FAdd : Instruction::Add, a, b);
  case Multiply: return builder.CreateBinOp(is_real ? Instruction::FMul : Instruction::Mul, a, b);
  case Minimum: return extreme(Intrinsic::minnum, Intrinsic::smin, Intrinsic::umin);
  case Maximum: return extreme(Intrinsic::maxnum, Intrinsic::smax, Intrinsic::umax);
  case And: return builder.CreateAnd(a, b);
  case Or: return builder.CreateOr(a, b);
  default: return builder.CreateXor(a, b);
  }
}

Value *combine(Tile &tile, const CallInst &call, unsigned part) {
  const auto combiner = [&](Value *a, Value *b) { return apply(tile.builder, call, a, b); };
  Value *identity = tile.vector(call.getArgOperand(1), part);
  Value *values = tile.where_on(part, tile.vector(call.getArgOperand(0), part), identity);
  const unsigned mode = constant_argument(call, 3);
  if (mode != Reduce) {
    values = inclusive_scan(tile, values, identity, combiner);
    return mode == InclusiveScan ? values : shift_up(tile, values, identity, 1);
  }
  values = butterfly(tile, values, constant_argument(call, 4), combiner);
  return tile.shapes.shape(&call).is_strided() ? tile.builder.CreateExtractElement(values, uint64_t{0}) : values;
}

Value *shuffle(Tile &tile, const CallInst &call, unsigned part) {
  IRBuilder<> &builder = tile.builder;
  const unsigned lanes = tile.layout.lanes;
  Value *values = builder.CreateFreeze(tile.vector(call.getArgOperand(0), part));
  if (tile.shapes.shape(&call).is_strided())
    return builder.CreateExtractElement(values, builder.CreateAnd(tile.scalar(call.getArgOperand(1), part), lanes - 1));
  // The back end knows this pattern as one variable permutation.
  Value *sources = builder.CreateAnd(builder.CreateFreeze(tile.vector(call.getArgOperand(1), part)), lanes - 1);
  Value *result = PoisonValue::get(values->getType());
  for (unsigned lane = 0; lane < lanes; ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(values, builder.CreateExtractElement(sources, lane)), lane);
  return result;
}

Value *ballot(Tile &tile, const CallInst &call, unsigned part) {
  Value *flags = tile.vector(call.getArgOperand(0), part);
  flags = tile.where_on(part, flags, Constant::getNullValue(flags->getType()));
  return tile.builder.CreateZExt(tile.mask_bits(flags), call.getType());
}

Value *first_of_stride(Tile &tile, const CallInst &call, unsigned part) {
  const Value *operand = call.getArgOperand(0);
  if (!tile.shapes.shape(&call).is_strided()) return tile.vector(operand, part);
  if (tile.shapes.shape(operand).is_strided()) return tile.scalar(operand, part);
  return tile.builder.CreateExtractElement(tile.vector(operand, part), uint64_t{0});
}

Value *all_agree(Tile &tile, const CallInst &call) {
  // At a group's edge the general code will do.
  if (!tile.mask.empty() && !call.hasFnAttr(under_masks_attribute)) return tile.builder.getFalse();
  if (const Shape shape = tile.shapes.shape(call.getArgOperand(0)); tile.mask.empty() && shape.is_flat()) {
    Values flags;
    for (const unsigned part : tile.distinct_parts(shape))
      flags.push_back(tile.builder.CreateFreeze(tile.scalar(call.getArgOperand(0), part)));
    return tile.builder.CreateAnd(flags);
  }
  Value *agreed = nullptr, *present = nullptr;
  for (unsigned part = 0; part < tile.layout.parts(); ++part) {
    Value *flags = tile.builder.CreateFreeze(tile.vector(call.getArgOperand(0), part));
    flags = tile.where_on(part, flags, Constant::getAllOnesValue(flags->getType()));
    agreed = agreed ? tile.builder.CreateAnd(agreed, flags) : flags;
    present = present ? tile.builder.CreateOr(present, tile.part_mask(part)) : tile.part_mask(part);
  }
  return present ? tile.builder.CreateAnd(tile.all(agreed), tile.any(present)) : tile.all(agreed);
}

Constant *atomic_identity(AtomicRMWInst::BinOp operation, Type *type) {
  const unsigned bits = type->getScalarSizeInBits();
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub:
  case AtomicRMWInst::Or:
  case AtomicRMWInst::Xor:
  case AtomicRMWInst::UMax: return Constant::getNullValue(type);
  case AtomicRMWInst::And:
  case AtomicRMWInst::UMin: return Constant::getAllOnesValue(type);
  case AtomicRMWInst::Max: return ConstantInt::get(type, APInt::getSignedMinValue(bits));
  case AtomicRMWInst::Min: return ConstantInt::get(type, APInt::getSignedMaxValue(bits));
  default: return nullptr;
  }
}

} // namespace

bool widen_collective(Tile &tile, const Instruction &instruction) {
  const auto define = [&](Value *(*compute)(Tile &, const CallInst &, unsigned)) {
    tile.define(instruction, [&](unsigned part) { return compute(tile, cast<CallInst>(instruction), part); });
    return true;
  };
  switch (primitive_of(instruction)) {
  case Primitive::Ballot: return define(ballot);
  case Primitive::Shuffle: return define(shuffle);
  case Primitive::Combine: return define(combine);
  case Primitive::Flat:
  case Primitive::Likely:
  case Primitive::Stride: return define(first_of_stride);
  case Primitive::Listed: return define(listed_offsets_of_part);
  case Primitive::All: tile.set(instruction, 0, all_agree(tile, cast<CallInst>(instruction))); return true;
  case Primitive::SubGroupBarrier: return true; // Lanes run in lock step.
  default: return false;
  }
}

bool widen_shared_atomic(Tile &tile, const AtomicRMWInst &atomic) {
  const AtomicRMWInst::BinOp operation = atomic.getOperation();
  Constant *identity = atomic_identity(operation, tile.wide(atomic.getType()));
  if (!identity || !tile.shapes.shape(atomic.getPointerOperand()).is_flat()) return false;
  IRBuilder<> &builder = tile.builder;
  const auto combiner = [&](Value *a, Value *b) {
    return buildAtomicRMWValue(operation == AtomicRMWInst::Sub ? AtomicRMWInst::Add : operation, builder, a, b);
  };
  tile.define(atomic, [&](unsigned part) {
    Value *values = tile.where_on(part, tile.vector(atomic.getValOperand(), part), identity);
    Value *running = atomic.use_empty() ? butterfly(tile, values, tile.layout.lanes, combiner)
                                        : inclusive_scan(tile, values, identity, combiner);
    Value *total = builder.CreateExtractElement(running, tile.layout.lanes - 1);
    Value *address = tile.scalar(atomic.getPointerOperand(), part);
    if (Value *mask = tile.part_mask(part))
      address = builder.CreateSelect(tile.any(mask), address, tile.spare_address(atomic, address->getType()));
    Value *old = emit_copy(tile, atomic, [&](const Use &use) { return use.getOperandNo() == 0 ? address : total; });
    Value *before = tile.splat(old);
    return buildAtomicRMWValue(operation, builder, before, shift_up(tile, running, identity, 1));
  });
  return true;
}

void lower_collectives_to_scalar(Function &item) {
  for (Instruction &instruction : make_early_inc_range(instructions(item))) {
    const Primitive primitive = primitive_of(instruction);
    if (primitive == Primitive::None || primitive == Primitive::Elementwise) continue;
    auto &call = cast<CallInst>(instruction);
    if (primitive == Primitive::Ballot)
      call.replaceAllUsesWith(IRBuilder<>(&call).CreateZExt(call.getArgOperand(0), call.getType()));
    else if (primitive != Primitive::SubGroupBarrier)
      call.replaceAllUsesWith(
          call.getArgOperand(primitive == Primitive::Combine && constant_argument(call, 3) == ExclusiveScan ? 1 : 0));
    call.eraseFromParent();
  }
}

} // namespace runnel::simd
