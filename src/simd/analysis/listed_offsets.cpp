#include "simd/analysis/listed_offsets.h"

#include "simd/item_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;

namespace runnel::simd {

constexpr uint32_t absent = UINT32_MAX;

Value *emit_listed_offset(IRBuilder<> &builder, const ListedOffsets &offsets) {
  const auto words = to_vector_of<uint32_t>(map_range(offsets, [](auto offset) { return offset.value_or(absent); }));
  Function &region = *builder.GetInsertBlock()->getParent();
  CallInst *call =
      builder.CreateCall(declare_listed(*region.getParent(), words.size()),
                         {ConstantDataVector::get(region.getContext(), words), param(region, Param::Linear)});
  call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, max_element(offsets)->value_or(0) + 1)));
  return builder.CreateSExt(call, builder.getInt64Ty());
}

ListedOffsets listed_offsets(const Instruction &call) {
  const auto *list = cast<Constant>(call.getOperand(0));
  ListedOffsets offsets(cast<FixedVectorType>(list->getType())->getNumElements(), 0);
  if (const auto *words = dyn_cast<ConstantDataVector>(list))
    for (const auto [item, offset] : enumerate(offsets)) {
      const uint64_t word = words->getElementAsInteger(item);
      offset = word == absent ? std::nullopt : std::optional<int32_t>(word);
    }
  return offsets;
}

bool has_listed_offsets(const Function &region) {
  return any_of(instructions(region), [](const Instruction &call) { return primitive_of(call) == Primitive::Listed; });
}

std::optional<ListedAddress> listed_address(const Instruction &access) {
  using namespace PatternMatch;
  Value *address = access.getOperand(isa<StoreInst>(access));
  int64_t constant = 0;
  Value *base = nullptr;
  const APInt *step = nullptr;
  for (; match(address, m_PtrAdd(m_Value(base), m_APInt(step))); address = base) constant += step->getSExtValue();
  Instruction *offset = nullptr;
  if (!match(address, m_PtrAdd(m_Value(base), m_SExt(m_Instruction(offset)))) ||
      primitive_of(*offset) != Primitive::Listed)
    return std::nullopt;
  return ListedAddress{base, offset, constant};
}

std::optional<int64_t> usual_stride(const Instruction &call, const Options &options, const Layout &layout) {
  const ListedOffsets offsets = listed_offsets(call);
  const bool is_linear = layout.column_dimension == Layout::linear;
  size_t step = 1;
  for (unsigned dimension = 0; dimension < layout.column_dimension % 3; ++dimension)
    step *= options.local_size[dimension];
  const size_t length = is_linear ? offsets.size() : options.local_size[layout.column_dimension];
  std::map<int64_t, size_t> counts;
  size_t pairs = 0;
  for (size_t item = 0; item < offsets.size(); ++item) {
    if (item / step % length % layout.lanes == 0) continue;
    const std::optional<int32_t> own = offsets[item], before = offsets[item - step];
    // Lanes that repeat their neighbour cost nothing.
    if (!own || !before || own == before) continue;
    ++counts[*own - *before];
    ++pairs;
  }
  const auto usual = max_element(counts, less_second());
  return usual != counts.end() && usual->second * 4 >= pairs * 3 ? std::optional(usual->first) : std::nullopt;
}

} // namespace runnel::simd
