#include "simd/analysis/lane_patterns.h"

#include "ir/helpers.h"
#include "simd/analysis/lane_facts.h"
#include "simd/analysis/small_objects.h"
#include "simd/item_function.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::simd {
namespace {

using Result = std::optional<LanePattern>;

unsigned bits_of(const LanePattern &value) { return value.base.getBitWidth(); }
APInt wrapped(unsigned bits, uint64_t number) { return {bits, number, false, /*implicitTrunc=*/true}; }
KnownBits known_as(unsigned bits, uint64_t number) { return KnownBits::makeConstant(wrapped(bits, number)); }

LanePattern make(KnownBits base, unsigned lanes, function_ref<uint64_t(unsigned lane)> offset) {
  const unsigned bits = base.getBitWidth();
  const APInt low = APInt::getLowBitsSet(bits, (base.Zero | base.One).countr_one());
  const uint64_t moved = (base.One & low).getZExtValue();
  base.One &= ~low;
  base.Zero |= low;
  LanePattern pattern{base, {}};
  for (unsigned lane = 0; lane < lanes; ++lane) pattern.offsets.push_back(SignExtend64(offset(lane) + moved, bits));
  return pattern;
}

/// Nothing unless all lanes have the same constant.
std::optional<int64_t> constant_of(const LanePattern &value) {
  return value.is_constant() && all_equal(value.offsets) ? std::optional(value.offsets[0]) : std::nullopt;
}

LanePattern sum(const LanePattern &a, const LanePattern &b, uint64_t factor) {
  const KnownBits scaled = KnownBits::mul(b.base, known_as(bits_of(b), factor));
  return make(KnownBits::add(a.base, scaled), a.offsets.size(),
              [&](unsigned lane) { return a.offsets[lane] + b.offsets[lane] * factor; });
}

LanePattern product(const LanePattern &a, uint64_t factor) {
  return make(KnownBits::mul(a.base, known_as(bits_of(a), factor)), a.offsets.size(),
              [&](unsigned lane) { return a.offsets[lane] * factor; });
}

/// What all lanes have above `low` bits, which are zero in the base. Nothing if they differ there.
std::optional<KnownBits> common_high_bits(const LanePattern &value, unsigned low) {
  const int64_t high = value.offsets[0] >> low << low;
  if (any_of(value.offsets, [&](int64_t offset) { return offset >> low != high >> low; })) return std::nullopt;
  return KnownBits::add(value.base, known_as(bits_of(value), high));
}

/// Leaves the sign above them.
unsigned free_low_bits(const LanePattern &value) {
  return std::min(value.base.countMinTrailingZeros(), bits_of(value) - 1);
}

/// Whether no lane wraps, or is negative.
bool stays_natural(const LanePattern &value) {
  const auto most = static_cast<int64_t>(APInt::getSignedMaxValue(bits_of(value)).getZExtValue());
  if (!value.base.isNonNegative()) return false;
  const int64_t lowest = value.base.getMinValue().getSExtValue(), highest = value.base.getMaxValue().getSExtValue();
  return *min_element(value.offsets) >= -lowest && *max_element(value.offsets) <= most - highest;
}

Result of_bitwise(unsigned opcode, const LanePattern &a, const LanePattern &b) {
  const auto apply = [&](const auto &x, const auto &y) {
    return opcode == Instruction::And ? x & y : opcode == Instruction::Or ? x | y : x ^ y;
  };
  const unsigned low = std::min(free_low_bits(a), free_low_bits(b)), lanes = a.offsets.size();
  const auto whole = [&](unsigned lane) -> uint64_t { return apply(a.offsets[lane], b.offsets[lane]); };
  const auto low_part = [&](unsigned lane) { return whole(lane) & maskTrailingOnes<uint64_t>(low); };
  const std::optional<KnownBits> a_high = common_high_bits(a, low), b_high = common_high_bits(b, low);
  if (a_high && b_high) return make(apply(*a_high, *b_high), lanes, low_part);
  if (!b_high || !b.is_constant()) return std::nullopt;
  if (opcode == Instruction::And && b_high->isZero()) return make(*b_high, lanes, low_part);
  const bool keeps_high_bits =
      opcode == Instruction::And ? b_high->countMinLeadingOnes() + low >= bits_of(b) : b_high->isZero();
  return keeps_high_bits ? Result(make(a.base, lanes, whole)) : std::nullopt;
}

Result of_right_shift(const LanePattern &value, unsigned amount, bool is_signed) {
  const unsigned low = free_low_bits(value), lanes = value.offsets.size();
  const auto shifted = [&](const KnownBits &base) {
    const KnownBits by = known_as(bits_of(value), amount);
    return is_signed ? KnownBits::ashr(base, by) : KnownBits::lshr(base, by);
  };
  if (const std::optional<KnownBits> high = common_high_bits(value, low))
    return make(shifted(*high), lanes,
                [&](unsigned lane) { return (value.offsets[lane] & maskTrailingOnes<uint64_t>(low)) >> amount; });
  if (amount > low || !stays_natural(value)) return std::nullopt;
  return make(shifted(value.base), lanes, [&](unsigned lane) { return value.offsets[lane] >> amount; });
}

Result of_extension(const LanePattern &value, unsigned bits, bool is_signed) {
  const unsigned low = free_low_bits(value), lanes = value.offsets.size();
  if (stays_natural(value))
    return make(value.base.zext(bits), lanes, [&](unsigned lane) { return value.offsets[lane]; });
  const std::optional<KnownBits> high = common_high_bits(value, low);
  if (!high) return std::nullopt;
  return make(is_signed ? high->sext(bits) : high->zext(bits), lanes,
              [&](unsigned lane) { return value.offsets[lane] & maskTrailingOnes<uint64_t>(low); });
}

Result of_binary(const BinaryOperator &operation, const LanePattern &a, const LanePattern &b) {
  const unsigned opcode = operation.getOpcode();
  const auto *bitwise = dyn_cast<PossiblyDisjointInst>(&operation);
  if (opcode == Instruction::Add || (bitwise && bitwise->isDisjoint())) return sum(a, b, 1);
  if (opcode == Instruction::Sub) return sum(a, b, -1);
  if (operation.isBitwiseLogicOp()) return a.is_constant() ? of_bitwise(opcode, b, a) : of_bitwise(opcode, a, b);
  const std::optional<int64_t> constant = constant_of(b);
  if (!constant) return std::nullopt;
  if (opcode == Instruction::Mul) return product(a, *constant);
  if (operation.isShift() && static_cast<uint64_t>(*constant) < bits_of(a))
    return opcode == Instruction::Shl ? product(a, uint64_t{1} << *constant)
                                      : of_right_shift(a, *constant, opcode == Instruction::AShr);
  if (*constant <= 0 || !isPowerOf2_64(*constant) || !stays_natural(a)) return std::nullopt;
  if (opcode == Instruction::SDiv) return of_right_shift(a, Log2_64(*constant), true);
  if (opcode != Instruction::SRem) return std::nullopt;
  return of_bitwise(Instruction::And, a,
                    make(known_as(bits_of(a), *constant - 1), a.offsets.size(), [](unsigned) { return 0; }));
}

Result of_constants(const Instruction &instruction, ArrayRef<const LanePattern *> operands) {
  SmallVector<Constant *> constants(instruction.getNumOperands());
  if (const auto *call = dyn_cast<CallInst>(&instruction)) constants.back() = call->getCalledFunction();
  LanePattern result{known_as(instruction.getType()->getIntegerBitWidth(), 0), {}};
  for (unsigned lane = 0; lane < operands[0]->offsets.size(); ++lane) {
    for (const auto [index, operand] : enumerate(operands))
      constants[index] = ConstantInt::get(instruction.getContext(), wrapped(bits_of(*operand), operand->offsets[lane]));
    const auto *value =
        dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(&instruction, constants, instruction.getDataLayout()));
    if (!value) return std::nullopt;
    result.offsets.push_back(value->getSExtValue());
  }
  return result;
}

/// Multiples of `step` below `end`.
KnownBits multiples_below(uint64_t step, uint64_t end) {
  KnownBits known(32);
  known.Zero.setLowBits(Log2_64(step));
  known.Zero.setBitsFrom(std::min(Log2_64_Ceil(end), 32U));
  return known;
}

} // namespace

const LanePattern *LanePatterns::of(const Value *value) {
  constexpr unsigned deepest = 32;
  const Type *type = value->getType();
  if (!type->isIntOrPtrTy() || type->getScalarSizeInBits() > 64 || isa<UndefValue>(value)) return nullptr;
  const auto [entry, is_new] = known_.try_emplace(value);
  Result &result = entry->second;
  if (is_new && depth_ < deepest) {
    ++depth_;
    result = find(*value);
    --depth_;
  }
  return result ? &*result : nullptr;
}

Result LanePatterns::find(const Value &value) {
  const Shape shape = shapes_.shape(&value);
  const auto strided = [&](const KnownBits &base) {
    return make(base, shapes_.layout().lanes, [&](unsigned lane) { return shape.stride * lane; });
  };
  if (shape.is_strided() && value.getType()->isPointerTy()) return strided(KnownBits(64));
  if (shape.is_flat()) return strided(computeKnownBits(&value, shapes_.order()[0]->getDataLayout()));
  const auto *instruction = dyn_cast<Instruction>(&value);
  Result found = instruction ? of_instruction(*instruction) : of_id(cast<Argument>(value));
  if (found || !shape.is_strided()) return found;
  KnownBits base(value.getType()->getIntegerBitWidth());
  base.Zero.setLowBits(std::min(first_lane_alignment(&value, shapes_), base.getBitWidth()));
  return strided(base);
}

Result LanePatterns::of_id(const Argument &id) const {
  const Layout &layout = shapes_.layout();
  const auto [width, height, depth] = shapes_.options().local_size;
  const auto which = static_cast<Param>(id.getArgNo());
  if (which > Param::Linear || ir::is_helper(*id.getParent())) return std::nullopt;
  const auto counting = [&](uint64_t end) {
    return make(multiples_below(layout.lanes, alignTo(end ? end : 1 << 24, layout.row_length())), layout.lanes,
                [](unsigned lane) { return lane; });
  };
  if (id.getArgNo() == layout.column_dimension)
    return counting(which == Param::Linear ? width * height * depth : shapes_.options().local_size[id.getArgNo()]);
  // The lanes run through several whole rows.
  if (layout.column_dimension != Layout::linear || !width || !height || layout.lanes % width != 0 ||
      width * height % layout.lanes != 0)
    return std::nullopt;
  if (which == Param::X) return make(known_as(32, 0), layout.lanes, [&](unsigned lane) { return lane % width; });
  const KnownBits base =
      which == Param::Y ? multiples_below(layout.lanes / width, height) : multiples_below(1, 1 << 24);
  return make(base, layout.lanes, [&](unsigned lane) { return which == Param::Y ? lane / width : 0; });
}

Result LanePatterns::of_counter(const PHINode &phi) {
  const Loop *loop = shapes_.order().loops().getLoopFor(phi.getParent());
  if (!loop || loop->getHeader() != phi.getParent()) return std::nullopt;
  // Under a mask, its first lane may have ceased to count.
  if (!shapes_.shape(&phi).is_strided() && shapes_.is_masked(phi.getParent())) return std::nullopt;
  const auto *next = dyn_cast<Instruction>(phi.getIncomingValueForBlock(loop->getLoopLatch()));
  if (!next || (next->getOpcode() != Instruction::Add && !isa<GetElementPtrInst>(next)) ||
      next->getNumOperands() != 2 || next->getOperand(0) != &phi || !shapes_.shape(next->getOperand(1)).is_flat())
    return std::nullopt;
  const LanePattern *start = of(phi.getIncomingValueForBlock(loop->getLoopPreheader()));
  if (!start) return std::nullopt;
  KnownBits base(bits_of(*start));
  if (phi.getType()->isIntegerTy())
    base.Zero.setLowBits(std::min(start->base.countMinTrailingZeros(),
                                  computeKnownBits(next->getOperand(1), phi.getDataLayout()).countMinTrailingZeros()));
  return LanePattern{base, start->offsets};
}

Result LanePatterns::of_address(const GetElementPtrInst &address) {
  const LanePattern *start = of(address.getPointerOperand());
  if (!start) return std::nullopt;
  LanePattern result = *start;
  for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step) {
    if (shapes_.shape(step.getOperand()).is_flat()) continue;
    const Value *narrow = shapes_.options().small_objects ? narrow_index(address, step.getOperand()) : nullptr;
    const LanePattern *index = of(narrow ? narrow : step.getOperand());
    if (!index || (!narrow && bits_of(*index) != 64)) return std::nullopt;
    for (auto [offset, own] : zip(result.offsets, index->offsets)) {
      const int64_t distance = SignExtend64(static_cast<uint64_t>(own) - index->offsets[0], bits_of(*index));
      if (distance < -near_bytes || distance > near_bytes) return std::nullopt;
      offset += distance * static_cast<int64_t>(step.getSequentialElementStride(address.getDataLayout()));
    }
  }
  return result;
}

Result LanePatterns::of_instruction(const Instruction &instruction) {
  if (const auto *phi = dyn_cast<PHINode>(&instruction)) return of_counter(*phi);
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction)) return of_address(*address);
  const auto *limit = dyn_cast<MinMaxIntrinsic>(&instruction);
  if (!limit &&
      !isa<BinaryOperator, TruncInst, ZExtInst, SExtInst, AddrSpaceCastInst, FreezeInst, ICmpInst, SelectInst>(
          instruction))
    return std::nullopt;
  SmallVector<const LanePattern *, 3> operands;
  for (const Value *operand : limit ? limit->args() : instruction.operands())
    if (!operands.emplace_back(of(operand))) return std::nullopt;
  const LanePattern &first = *operands[0];
  if (isa<FreezeInst, AddrSpaceCastInst>(instruction)) return first;
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction))
    if (const Result result = of_binary(*operation, first, *operands[1])) return result;
  if (all_of(operands, std::mem_fn(&LanePattern::is_constant))) return of_constants(instruction, operands);
  if (!isa<CastInst>(instruction)) return std::nullopt;
  const unsigned bits = instruction.getType()->getIntegerBitWidth();
  if (!isa<TruncInst>(instruction)) return of_extension(first, bits, isa<SExtInst>(instruction));
  return make(first.base.trunc(bits), first.offsets.size(), [&](unsigned lane) { return first.offsets[lane]; });
}

} // namespace runnel::simd
