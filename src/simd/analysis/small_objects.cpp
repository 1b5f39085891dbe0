#include "simd/analysis/small_objects.h"

#include "ir/byte_offset.h"
#include "ir/helpers.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {
namespace {

bool is_near(const APInt &offset) { return offset.abs().ult(near_bytes); }

bool is_only_accessed(const Value &address, unsigned depth) {
  constexpr unsigned deepest = 4;
  return all_of(address.uses(), [&](const Use &use) {
    const auto *user = cast<Instruction>(use.getUser());
    if (isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(user))
      return use.getOperandNo() == unsigned{isa<StoreInst>(user)};
    APInt offset(64, 0);
    const auto *step = dyn_cast<GetElementPtrInst>(user);
    const bool stays_near = step ? step->accumulateConstantOffset(step->getDataLayout(), offset) && is_near(offset)
                                 : isa<AddrSpaceCastInst>(user);
    return stays_near && depth < deepest && is_only_accessed(*user, depth + 1);
  });
}

} // namespace

bool is_image_texels(const Value *pointer) {
  const auto *field = isa<IntToPtrInst>(pointer) ? dyn_cast<LoadInst>(cast<User>(pointer)->getOperand(0)) : nullptr;
  return field && field->hasMetadata(LLVMContext::MD_invariant_load) &&
         field->getPointerAddressSpace() == global_address_space;
}

bool is_object_pointer(const Value *pointer, const DataLayout &data) {
  APInt offset(64, 0);
  const Value *object = pointer->stripAndAccumulateConstantOffsets(data, offset, true);
  const auto *parameter = dyn_cast<Argument>(object);
  const bool is_kernels =
      parameter && parameter->getArgNo() >= fixed_param_count && !ir::is_helper(*parameter->getParent());
  return is_near(offset) && (is_kernels || isa<GlobalVariable>(object) || is_image_texels(object));
}

bool is_anchored(const GetElementPtrInst &address) {
  ir::ByteOffset offset;
  return is_object_pointer(address.getPointerOperand(), address.getDataLayout()) && offset.add(address) &&
         offset.variables.size() == 1 && is_near(offset.constant) && is_only_accessed(address, 0);
}

const Value *narrow_index(const GetElementPtrInst &address, const Value *index) {
  const Value *narrow = isa<SExtInst, ZExtInst>(index) ? cast<CastInst>(index)->getOperand(0) : nullptr;
  return narrow && narrow->getType()->isIntegerTy(32) && (address.isInBounds() || is_anchored(address)) ? narrow
                                                                                                        : nullptr;
}

bool must_stay_whole(const Function &item, const Value &index) {
  return item.hasFnAttribute(whole_indices_attribute) && !isa<SExtInst, ZExtInst>(index) &&
         ComputeMaxSignificantBits(&index, item.getDataLayout()) > 32;
}

} // namespace runnel::simd
