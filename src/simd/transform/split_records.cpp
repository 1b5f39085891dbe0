#include "simd/transform/split_records.h"

#include "ir/byte_offset.h"
#include "simd/memory_class.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <numeric>

using namespace llvm;

namespace runnel::simd {
namespace {

using Accesses = SmallVector<std::pair<Instruction *, ir::ByteOffset>, 0>;

/// Returns whether those are all that the pointer leads to.
bool find_accesses(Value &pointer, const ir::ByteOffset &offset, Accesses &accesses) {
  return all_of(pointer.uses(), [&](const Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    if (isa<LoadInst, StoreInst>(user)) {
      accesses.emplace_back(user, offset);
      return use.getOperandNo() == unsigned{isa<StoreInst>(user)};
    }
    if (const auto *step = dyn_cast<GetElementPtrInst>(user)) {
      ir::ByteOffset further = offset;
      return further.add(*step) && find_accesses(*user, further, accesses);
    }
    return isa<AddrSpaceCastInst>(user) ? find_accesses(*user, offset, accesses) : user->isLifetimeStartOrEnd();
  });
}

int64_t size_of(const Instruction &access) {
  return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

void split(Value &array, int64_t bytes) {
  Accesses accesses;
  if (!find_accesses(array, {}, accesses) || accesses.empty()) return;
  const int64_t element = size_of(*accesses[0].first);
  int64_t record = 0;
  for (const auto &[access, offset] : accesses) {
    if (size_of(*access) != element || offset.constant.srem(element) != 0) return;
    for (const auto &[index, scale] : offset.variables) {
      if (scale.isNonPositive()) return;
      record = std::gcd(record, scale.getSExtValue());
    }
  }
  if (!isPowerOf2_64(element) || record <= element || record % element != 0 || bytes % record != 0) return;

  for (const auto &[access, offset] : accesses) {
    IRBuilder<> builder(access);
    const int64_t constant = offset.constant.getSExtValue();
    const int64_t first = divideFloorSigned(constant, record), field = (constant - first * record) / element;
    Value *address = builder.CreatePtrAdd(&array, builder.getInt64((field * (bytes / record) + first) * element));
    for (const auto &[index, scale] : offset.variables)
      address = builder.CreateGEP(ArrayType::get(builder.getInt8Ty(), scale.getSExtValue() / record * element), address,
                                  index);
    Use &operand = access->getOperandUse(isa<StoreInst>(access));
    operand = builder.CreateAddrSpaceCast(address, operand->getType());
    setLoadStoreAlignment(access, std::min(getLoadStoreAlignment(access), Align(element)));
  }
}

} // namespace

void split_records(Function &item) {
  for (Argument &variable : item.args())
    if (variable.getType()->isPointerTy() && variable.getType()->getPointerAddressSpace() == local_address_space &&
        variable.getDereferenceableBytes())
      split(variable, static_cast<int64_t>(variable.getDereferenceableBytes()));
  for (Instruction &variable : instructions(item))
    if (const auto *array = dyn_cast<AllocaInst>(&variable))
      split(variable, static_cast<int64_t>(array->getAllocationSize(item.getDataLayout())->getFixedValue()));
}

} // namespace runnel::simd
