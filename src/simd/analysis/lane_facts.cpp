#include "simd/analysis/lane_facts.h"

#include "simd/item_function.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr unsigned deepest = 8;
constexpr unsigned local_id_bits = 24;

KnownBits known_bits(const Value *uniform, const ShapeAnalysis &shapes) {
  return computeKnownBits(uniform, shapes.order()[0]->getDataLayout());
}

bool is_sum(const Instruction &instruction) {
  const auto *bitwise = dyn_cast<PossiblyDisjointInst>(&instruction);
  return instruction.getOpcode() == Instruction::Add || (bitwise && bitwise->isDisjoint());
}

unsigned alignment(const Value *value, const ShapeAnalysis &shapes, unsigned depth) {
  if (shapes.is_uniform(value)) return known_bits(value, shapes).countMinTrailingZeros();
  if (const auto *id = dyn_cast<Argument>(value)) {
    const unsigned along = shapes.layout().column_dimension;
    const bool counts_lanes = id->getArgNo() == along || id->getArgNo() == unsigned(Param::TileSlot) ||
                              (id->getArgNo() == unsigned(Param::Linear) && along == 0 &&
                               shapes.options().multiple(0) % shapes.layout().lanes == 0);
    return counts_lanes ? Log2_32(shapes.layout().lanes) : 0;
  }
  const auto &instruction = *cast<Instruction>(value);
  if (depth == deepest || !shapes.shape(value).is_strided()) return 0;
  const auto of = [&](unsigned operand) { return alignment(instruction.getOperand(operand), shapes, depth + 1); };
  switch (instruction.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Or:
  case Instruction::URem:
  case Instruction::SRem:
  case Instruction::Xor: return std::min(of(0), of(1));
  case Instruction::PHI: {
    BinaryOperator *next = nullptr;
    Value *start = nullptr, *step = nullptr;
    const bool counts =
        matchSimpleRecurrence(cast<PHINode>(value), next, start, step) && next->getOpcode() == Instruction::Add;
    return counts ? std::min(alignment(start, shapes, depth + 1), alignment(step, shapes, depth + 1)) : 0;
  }
  case Instruction::And: return std::max(of(0), of(1));
  case Instruction::Mul: return of(0) + of(1);
  case Instruction::Shl: {
    const auto *amount = dyn_cast<ConstantInt>(instruction.getOperand(1));
    return of(0) + (amount ? amount->getLimitedValue(64) : 0);
  }
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Freeze: return of(0);
  default: return 0;
  }
}

ConstantRange range(const Value *value, bool is_signed, const ShapeAnalysis &shapes, unsigned depth) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (shapes.is_uniform(value))
    return computeConstantRange(value, is_signed)
        .intersectWith(ConstantRange::fromKnownBits(known_bits(value, shapes), is_signed));
  if (isa<Argument>(value)) {
    const unsigned number = cast<Argument>(value)->getArgNo();
    if (number >= fixed_param_count) return ConstantRange::getFull(bits); // A helper's own.
    const uint64_t size = number < 3 ? shapes.options().local_size[number] : 0;
    return {APInt(bits, 0), APInt(bits, size ? alignTo(size, shapes.layout().row_length()) : 1 << local_id_bits)};
  }
  const auto &instruction = *cast<Instruction>(value);
  if (depth == deepest || !shapes.shape(value).is_strided()) return ConstantRange::getFull(bits);
  const auto of = [&](unsigned operand) {
    return range(instruction.getOperand(operand), is_signed, shapes, depth + 1);
  };
  if (is_sum(instruction)) return of(0).add(of(1));
  if (const auto *binary = dyn_cast<BinaryOperator>(value)) return of(0).binaryOp(binary->getOpcode(), of(1));
  if (isa<TruncInst, ZExtInst, SExtInst>(value)) return of(0).castOp(cast<CastInst>(value)->getOpcode(), bits);
  return isa<FreezeInst>(value) ? of(0) : ConstantRange::getFull(bits);
}

} // namespace

unsigned first_lane_alignment(const Value *value, const ShapeAnalysis &shapes) { return alignment(value, shapes, 0); }

bool extends_without_wrap(const Value *value, bool is_signed, const ShapeAnalysis &shapes) {
  // A step that wraps jumps by 2^bits less the stride, which a narrower range leaves no room for.
  const ConstantRange values = range(value, is_signed, shapes, 0);
  const APInt spread =
      is_signed ? values.getSignedMax() - values.getSignedMin() : values.getUnsignedMax() - values.getUnsignedMin();
  const APInt stride(64, std::abs(shapes.shape(value).stride));
  return spread.getBitWidth() < 64 && (spread.zext(64) + stride).isIntN(spread.getBitWidth());
}

} // namespace runnel::simd
