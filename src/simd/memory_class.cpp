#include "simd/memory_class.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Metadata.h>

using namespace llvm;

namespace runnel::simd {

MDNode *memory_class(LLVMContext &context, ArrayRef<StringRef> path) {
  MDBuilder builder(context);
  MDNode *type = builder.createTBAAScalarTypeNode("any", builder.createTBAARoot("runnel"));
  for (const StringRef name : path) type = builder.createTBAAScalarTypeNode(name, type);
  return builder.createTBAAStructTagNode(type, type, 0);
}

static bool orders_other_accesses(const Instruction &access) {
  if (const auto *load = dyn_cast<LoadInst>(&access)) return isStrongerThanMonotonic(load->getOrdering());
  if (const auto *store = dyn_cast<StoreInst>(&access)) return isStrongerThanMonotonic(store->getOrdering());
  if (const auto *update = dyn_cast<AtomicRMWInst>(&access)) return isStrongerThanMonotonic(update->getOrdering());
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  return exchange && isStrongerThanMonotonic(exchange->getMergedOrdering());
}

void set_memory_class(Instruction &access, MDNode *tag) {
  if (!orders_other_accesses(access)) access.setMetadata(LLVMContext::MD_tbaa, tag);
}

static bool contains(const MDNode *outer_tag, const MDNode *inner_tag) {
  const auto *outer = cast<MDNode>(outer_tag->getOperand(1));
  for (const auto *type = cast<MDNode>(inner_tag->getOperand(1)); type->getNumOperands() > 1;
       type = cast<MDNode>(type->getOperand(1)))
    if (type == outer) return true;
  return false;
}

bool may_overlap(const Instruction &a, const Instruction &b) {
  const MDNode *first = a.getMetadata(LLVMContext::MD_tbaa), *second = b.getMetadata(LLVMContext::MD_tbaa);
  return !first || !second || contains(first, second) || contains(second, first);
}

} // namespace runnel::simd
