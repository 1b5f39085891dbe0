#include "simd/analysis/small_tables.h"

#include "simd/analysis/small_objects.h"
#include "simd/memory_class.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {
namespace {

uint64_t readable_bytes(const Value &object, const DataLayout &data) {
  bool may_be_null = false, may_be_freed = false;
  const uint64_t bytes = object.getPointerDereferenceableBytes(data, may_be_null, may_be_freed);
  return isa<GlobalVariable, Argument>(object) && !may_be_null ? bytes : 0;
}

/// Returns false unless the address starts from the object, or from a constant expression on it.
bool take_out(const Value &object, AddressForm &address, const DataLayout &data) {
  const auto root = find_if(address.terms, [](const auto &term) { return term.first.first->getType()->isPointerTy(); });
  APInt distance(64, 0);
  if (root->first.first->stripAndAccumulateConstantOffsets(data, distance, true) != &object) return false;
  address.constant += distance.getZExtValue();
  address.terms.erase(root);
  return true;
}

ConstantRange range_of(const AddressForm &offset, const DataLayout &data) {
  ConstantRange sum(APInt(64, offset.constant));
  for (const auto &[term, scale] : offset.terms) {
    const bool is_signed = term.second != AddressForm::Unsigned;
    const ConstantRange range = computeConstantRangeIncludingKnownBits(term.first, is_signed, data);
    sum = sum.add((is_signed ? range.sextOrTrunc(64) : range.zextOrTrunc(64)).multiply(APInt(64, scale)));
  }
  return sum;
}

} // namespace

std::optional<SmallTable> small_table_of(const Instruction &access, const ShapeAnalysis &shapes) {
  const Options &options = shapes.options();
  const auto *load = dyn_cast<LoadInst>(&access);
  if (!load || load->isVolatile() || load->getType()->isVectorTy() ||
      shapes.layout().lanes * 4 != options.target.vector_bytes)
    return std::nullopt;
  const DataLayout &data = load->getDataLayout();
  const Value *object = getUnderlyingObject(load->getPointerOperand());
  const uint64_t element = data.getTypeStoreSize(load->getType());
  const int64_t readable = readable_bytes(*object, data);
  if (element > 4 || readable == 0) return std::nullopt;

  AddressForm offset(load->getPointerOperand(), options.small_objects);
  if (!take_out(*object, offset, data) || offset.constant % element != 0 ||
      any_of(offset.terms, [&](const auto &term) { return term.second % element != 0; }))
    return std::nullopt;

  int64_t start = 0, end = readable;
  bool is_within = false;
  // Indices of small objects are right only modulo 2^32, so a wide range says nothing.
  if (const ConstantRange range = range_of(offset, data);
      !range.isSizeLargerThan(1 << 24) && !range.isEmptySet() && range.getMinSignedBits() < 32) {
    start = alignDown(std::max<int64_t>(range.getSignedMin().getSExtValue(), 0), element);
    end = std::min<int64_t>(range.getSignedMax().getSExtValue() + element, readable);
    is_within =
        range.isAllNonNegative() && range.getSignedMax().getSExtValue() + static_cast<int64_t>(element) <= readable;
  }
  if (end <= start || end - start > options.largest_table) return std::nullopt;
  offset.constant -= start;
  const bool is_buffer = isa<Argument>(object) && !is_contained({private_address_space, local_address_space},
                                                                object->getType()->getPointerAddressSpace());
  // Beyond small objects, the low half of an index does not tell whether it is outside.
  if (is_buffer && !is_within &&
      (!options.small_objects || load->getFunction()->hasFnAttribute(whole_indices_attribute)))
    return std::nullopt;
  return SmallTable{object, static_cast<uint64_t>(start), static_cast<uint64_t>(end - start), std::move(offset),
                    is_buffer && !is_within};
}

unsigned largest_table(const Function &item, const Options &options) {
  const Target &target = options.target;
  if (!target.permutes_words) return 0;
  const bool may_grow = item.getInstructionCount() <= target.costs.limits.large_table_function;
  const Costs::Budget &budget = may_grow ? options.budget() : target.costs.first;
  return target.vector_bytes * (target.slowed_gather ? budget.slowed_table_registers : budget.table_registers);
}

} // namespace runnel::simd
