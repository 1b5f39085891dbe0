#include "targets/cpu/memory_classes.h"

#include "ir/helpers.h"
#include "ir/spir.h"
#include "simd/analysis/small_objects.h"
#include "simd/memory_class.h"
#include "targets/cpu/item_signature.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

using enum spir::AddressSpace;

Value *address_of(Instruction &access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0) : getLoadStorePointerOperand(&access);
}

/// Whether nothing else that the kernel can reach overlaps the object that this parameter points to.
bool stands_alone(const Argument &parameter, const compiler::KernelInfo &info, const LaunchFacts &facts) {
  if (parameter.getType()->getPointerAddressSpace() == Local) return true;
  const unsigned index = ItemSignature::argument_index(parameter);
  if (index >= info.arguments.size() || info.arguments[index].kind != compiler::ArgumentKind::Buffer) return false;
  // `restrict` counts for nothing: programs pass one buffer twice in spite of it.
  return !facts.distinct.empty() && facts.distinct[index];
}

void classify(Instruction &access, Value &address, const compiler::KernelInfo &info, const LaunchFacts &facts) {
  LLVMContext &context = access.getContext();
  const Value *origin = getUnderlyingObjectAggressive(&address);
  unsigned space = address.getType()->getPointerAddressSpace();
  if (space == Generic) space = origin->getType()->getPointerAddressSpace();
  if (space == Generic || space == Private) return;
  if (space == Local && access.isAtomic()) setAtomicSyncScopeID(&access, SyncScope::SingleThread);
  // The local variables of merged groups have become private arrays, whose classes the vectoriser gives.
  if (space == Local && facts.merged_size[0] && !facts.bundled_dimension) return;

  const StringRef area = space == Local ? "local" : "global";
  const auto *parameter = ir::is_helper(*access.getFunction()) ? nullptr : dyn_cast<Argument>(origin);
  const bool alone = parameter && stands_alone(*parameter, info, facts);
  if (space == Constant && isa<LoadInst>(access) && (alone || isa<GlobalVariable>(origin)))
    access.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
  simd::set_memory_class(access, alone ? simd::memory_class(context, {area, std::to_string(parameter->getArgNo())})
                                 : parameter ? simd::memory_class(context, {area, "shared"})
                                             : simd::memory_class(context, {area}));
}

} // namespace

void classify_memory(Function &item, const compiler::KernelInfo &info, const LaunchFacts &facts) {
  for (Instruction &instruction : instructions(item))
    if (Value *address = address_of(instruction)) classify(instruction, *address, info, facts);
}

bool follows_stored_pointers(const Function &item) {
  return any_of(instructions(item), [](const Instruction &source) {
    if (!isa<LoadInst, IntToPtrInst>(source) || !source.getType()->isPointerTy()) return false;
    const unsigned space = source.getType()->getPointerAddressSpace();
    return !simd::is_image_texels(&source) && (space == Global || space == Generic);
  });
}

bool steps_between_objects(const Function &item) {
  return any_of(instructions(item), [](const Instruction &distance) {
    using namespace PatternMatch;
    Value *to = nullptr, *from = nullptr;
    return match(&distance, m_Sub(m_PtrToInt(m_Value(to)), m_PtrToInt(m_Value(from)))) &&
           getUnderlyingObjectAggressive(to) != getUnderlyingObjectAggressive(from);
  });
}

} // namespace runnel::cpu
