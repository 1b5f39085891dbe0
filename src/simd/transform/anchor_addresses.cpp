#include "simd/transform/anchor_addresses.h"

#include "ir/byte_offset.h"
#include "simd/analysis/shape_analysis.h"
#include "simd/analysis/small_objects.h"
#include "simd/memory_class.h"
#include "simd/transform/canonical_form.h"
#include "support/invariant.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Null unless the index extends an `int` or a `uint`.
Value *narrow_source(Value *index) {
  Value *source = isa<SExtInst, ZExtInst>(index) ? cast<CastInst>(index)->getOperand(0) : nullptr;
  return source && source->getType()->isIntegerTy(32) ? source : nullptr;
}

bool is_unanchored(const Value *pointer) {
  const auto *step = dyn_cast<GetElementPtrInst>(pointer);
  return step && step->getAddressSpace() != private_address_space && any_of(step->indices(), narrow_source) &&
         !is_anchored(*step);
}

/// The one object's pointer that an address comes from, and the steps on the way.
struct Derivation {
  Value *object = nullptr; ///< Null if there is no such.
  SmallVector<GetElementPtrInst *> steps;

  Derivation(Value *address, const DataLayout &data) {
    constexpr size_t longest = 64;
    SetVector<Value *> pointers;
    pointers.insert(address);
    Value *found = nullptr;
    for (size_t next = 0; next < pointers.size(); ++next) {
      Value *pointer = pointers[next];
      if (!isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(pointer)) {
        if (std::exchange(found, pointer) || !is_object_pointer(pointer, data)) return;
        continue;
      }
      if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) steps.push_back(step);
      for (Value *source : cast<Instruction>(pointer)->operands())
        if (source->getType()->isPointerTy()) pointers.insert(source);
      if (pointers.size() > longest) return;
    }
    object = found;
  }
};

class Anchorer {
public:
  explicit Anchorer(Function &item) : data_(item.getDataLayout()), word_(Type::getInt32Ty(item.getContext())) {}

  void rewrite(Instruction &access, Value *object) {
    Use &address = access.getOperandUse(isa<StoreInst>(access));
    // A constant stays outside, so that neighbours share the rest.
    int64_t constant = 0;
    Value *variable = GetPointerBaseWithConstantOffset(address, constant, data_);
    if (std::abs(constant) >= near_bytes) std::tie(variable, constant) = std::pair(address.get(), 0);
    Value *offset = offset_of(variable);
    IRBuilder<> builder(&access);
    Value *anchored = builder.CreatePtrAdd(object, builder.CreateSExt(offset, builder.getInt64Ty()));
    address =
        builder.CreateAddrSpaceCast(builder.CreatePtrAdd(anchored, builder.getInt64(constant)), address->getType());
  }

private:
  /// The low 32 bits of the distance from the object's pointer.
  Value *offset_of(Value *pointer) {
    if (!isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(pointer)) return ConstantInt::get(word_, 0);
    if (Value *known = offsets_.lookup(pointer)) return known;
    IRBuilder<> builder(cast<Instruction>(pointer));
    if (auto *phi = dyn_cast<PHINode>(pointer)) {
      PHINode *offset = builder.CreatePHI(word_, phi->getNumIncomingValues());
      offsets_[phi] = offset;
      for (const Use &incoming : phi->incoming_values())
        offset->addIncoming(offset_of(incoming), phi->getIncomingBlock(incoming));
      return offset;
    }
    Value *offset = nullptr;
    if (auto *choice = dyn_cast<SelectInst>(pointer)) {
      Value *chosen = offset_of(choice->getTrueValue());
      offset = builder.CreateSelect(choice->getCondition(), chosen, offset_of(choice->getFalseValue()));
    } else {
      offset = offset_of(cast<Instruction>(pointer)->getOperand(0));
      if (auto *step = dyn_cast<GetElementPtrInst>(pointer)) offset = add_step(builder, offset, *step);
    }
    return offsets_[pointer] = offset;
  }

  Value *add_step(IRBuilder<> &builder, Value *offset, const GetElementPtrInst &step) const {
    ir::ByteOffset added;
    invariant(added.add(step), "every type has a fixed size");
    for (const auto &[index, scale] : added.variables) {
      Value *narrow = narrow_source(index) ? narrow_source(index) : builder.CreateSExtOrTrunc(index, word_);
      offset = builder.CreateAdd(offset, builder.CreateMul(narrow, builder.getInt(scale.trunc(32))));
    }
    return builder.CreateAdd(offset, builder.getInt(added.constant.trunc(32)));
  }

  const DataLayout &data_;
  IntegerType *word_;
  DenseMap<Value *, Value *> offsets_;
};

SmallVector<std::pair<Instruction *, Value *>> accesses_to_anchor(Function &item, const Options &options) {
  const BlockOrder order(item);
  const ShapeAnalysis tile(order, options, {0, 1, options.target.word_lanes(), 1, 1}, false);
  const auto loses_stride = [&](GetElementPtrInst *step) {
    return is_unanchored(step) && any_of(step->indices(), [&](Value *index) {
             return narrow_source(index) && tile.shape(narrow_source(index)).is_strided() &&
                    !tile.shape(index).is_strided();
           });
  };
  const auto may_be_wild = [&](GetElementPtrInst *step) {
    return any_of(step->indices(), [&](const Value *index) { return must_stay_whole(item, *index); });
  };
  SmallVector<std::pair<Instruction *, Value *>> chosen;
  for (Instruction &access : instructions(item)) {
    Value *address = getLoadStorePointerOperand(&access);
    if (!address || tile.shape(address).kind != Shape::Likely) continue;
    const Derivation derivation(address, item.getDataLayout());
    if (derivation.object && any_of(derivation.steps, loses_stride) && none_of(derivation.steps, may_be_wild))
      chosen.emplace_back(&access, derivation.object);
  }
  return chosen;
}

} // namespace

void anchor_addresses(Function &item, const Options &options, ir::PassRunner &passes) {
  if (!options.small_objects || none_of(make_pointer_range(instructions(item)), is_unanchored)) return;
  make_canonical(item, passes);
  const auto accesses = accesses_to_anchor(item, options);
  if (accesses.empty()) return;
  Anchorer anchorer(item);
  for (const auto &[access, object] : accesses) anchorer.rewrite(*access, object);
  passes.run(item, "early-cse,adce");
}

} // namespace runnel::simd
