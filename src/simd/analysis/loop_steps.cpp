#include "simd/analysis/loop_steps.h"

#include "simd/analysis/address_form.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {

std::optional<int64_t> LoopSteps::of(const Value *value, unsigned depth) {
  constexpr unsigned deepest = 24;
  if (loop_.isLoopInvariant(value)) return 0;
  if (depth > deepest || !value->getType()->isIntOrPtrTy()) return std::nullopt;
  if (const auto [entry, is_new] = known_.try_emplace(value); !is_new) return entry->second;
  const auto *phi = dyn_cast<PHINode>(value);
  std::optional<int64_t> step =
      phi ? of_counter(*phi, depth + 1) : of_instruction(*cast<Instruction>(value), depth + 1);
  if (step && value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() < 64)
    step = SignExtend64(*step, value->getType()->getIntegerBitWidth());
  return known_[value] = step;
}

std::optional<int64_t> LoopSteps::of_counter(const PHINode &phi, unsigned depth) {
  const Loop &owner = *loops_.getLoopFor(phi.getParent());
  if (phi.getParent() != owner.getHeader() || phi.getNumIncomingValues() != 2) return std::nullopt;
  const unsigned back = owner.contains(phi.getIncomingBlock(1));
  AddressForm next(phi.getIncomingValue(back), true);
  if (next.terms.size() != 1 || next.terms.begin()->first.first != &phi || next.terms.begin()->second != 1)
    return std::nullopt;
  return &owner == &loop_ ? static_cast<int64_t>(next.constant) : of(phi.getIncomingValue(1 - back), depth);
}

std::optional<int64_t> LoopSteps::of_instruction(const Instruction &instruction, unsigned depth) {
  using namespace PatternMatch;
  const Value *source = instruction.getNumOperands() ? instruction.getOperand(0) : nullptr;
  const APInt *number = nullptr;
  const bool keeps_low_bits = match(&instruction, m_And(m_Value(), m_APInt(number))) && number->getActiveBits() >= 28;
  if (isa<SExtInst, ZExtInst, TruncInst, AddrSpaceCastInst, FreezeInst>(instruction) || keeps_low_bits)
    return of(source, depth);
  if (match(&instruction, m_Exact(m_Shr(m_Value(), m_APInt(number))))) {
    const std::optional<int64_t> step = of(source, depth);
    return step ? std::optional(*step >> number->getLimitedValue(63)) : std::nullopt;
  }
  const AddressForm form(&instruction, true);
  if (form.terms.contains({&instruction, AddressForm::Whole})) {
    const auto stays = [&](const Value *operand) { return of(operand, depth) == 0; };
    return all_of(instruction.operands(), stays) ? std::optional<int64_t>(0) : std::nullopt;
  }
  uint64_t sum = 0;
  for (const auto &[term, scale] : form.terms) {
    const std::optional<int64_t> step = of(term.first, depth);
    if (!step) return std::nullopt;
    sum += scale * *step;
  }
  return static_cast<int64_t>(sum);
}

} // namespace runnel::simd
