#include "simd/transform/private_arrays.h"

#include "ir/byte_offset.h"
#include "ir/helpers.h"
#include "simd/memory_class.h"
#include "support/invariant.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace runnel::simd {
namespace {

uint64_t size_of(const AllocaInst &array) { return array.getAllocationSize(array.getDataLayout())->getFixedValue(); }

SmallVector<AllocaInst *> allocas_of(Function &item) {
  SmallVector<AllocaInst *> found;
  const SmallVector<Function *> functions = ir::call_tree(item);
  for (Function *function : reverse(functions))
    for (Instruction &instruction : instructions(*function))
      if (auto *array = dyn_cast<AllocaInst>(&instruction)) found.push_back(array);
  return found;
}

/// Allocas that phis, selects, comparisons or the parameters of helpers tie together, with every pointer into them.
struct Frame {
  SmallVector<AllocaInst *> arrays;
  SetVector<Instruction *> pointers;
  SmallVector<Instruction *> accesses;
  SetVector<Instruction *> comparisons;
  SetVector<Argument *> parameters;
  SmallVector<Use *> arguments; ///< That calls pass for those.
  bool escapes = false;
  bool has_wide_access = false; ///< Of a vector, an aggregate or a block of bytes.

  explicit Frame(AllocaInst &first) {
    pointers.insert(&first);
    for (size_t pointers_seen = 0, parameters_seen = 0; pointers_seen < pointers.size();) {
      visit(*pointers[pointers_seen++]);
      while (parameters_seen < parameters.size()) visit(*parameters[parameters_seen++]);
    }
  }

  bool crosses(const Barriers &barriers) const {
    if (escapes) return !barriers.empty();
    SmallVector<Instruction *> uses(accesses);
    copy_if(pointers, std::back_inserter(uses), [](Instruction *pointer) { return !isa<AllocaInst>(pointer); });
    append_range(uses, comparisons);
    for (const Use *argument : arguments) uses.push_back(cast<Instruction>(argument->getUser()));
    return barrier_between(barriers, uses);
  }

  /// Kernels cast pointers into arrays of bytes, so what an access claims counts for nothing.
  void prove_alignments() const {
    const DataLayout &data = arrays[0]->getDataLayout();
    for (AllocaInst *array : arrays) array->setAlignment(std::max(array->getAlign(), Align(8)));
    unsigned zeros = 3; // In the offset of every pointer, for those that come round a loop.
    for (const Instruction *pointer : pointers) {
      ir::ByteOffset offset;
      if (const auto *step = dyn_cast<GetElementPtrInst>(pointer)) offset.add(*step);
      zeros = std::min(zeros, offset.constant.countr_zero());
      for (const auto &[index, scale] : offset.variables)
        if (scale.countr_zero() < zeros)
          zeros = std::min(zeros, scale.countr_zero() + computeKnownBits(index, data).countMinTrailingZeros());
    }
    for (Instruction *access : accesses) {
      const Align least(1U << zeros);
      const bool suffices = data.getTypeStoreSize(getLoadStoreType(access)) <= least.value();
      setLoadStoreAlignment(
          access, suffices ? least : std::max(least, getKnownAlignment(getLoadStorePointerOperand(access), data)));
    }
  }

private:
  static bool derives_pointer(const Value *value) {
    return isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(value) &&
           value->getType()->isPointerTy();
  }

  void visit(Instruction &pointer) {
    if (auto *array = dyn_cast<AllocaInst>(&pointer))
      arrays.push_back(array);
    else
      add_sources(pointer);
    for (const Use &use : pointer.uses()) add_use(use);
  }

  void visit(Argument &parameter) {
    for (CallInst *call : ir::calls_of(*parameter.getParent())) {
      arguments.push_back(&call->getArgOperandUse(parameter.getArgNo()));
      add_source(*arguments.back());
    }
    for (const Use &use : parameter.uses()) add_use(use);
  }

  void add_source(Value *source) {
    if (!source->getType()->isPointerTy() || isa<UndefValue, ConstantPointerNull>(source)) return;
    if (isa<AllocaInst>(source) || derives_pointer(source))
      pointers.insert(cast<Instruction>(source));
    else if (auto *parameter = dyn_cast<Argument>(source); parameter && ir::is_helper(*parameter->getParent()))
      parameters.insert(parameter);
    else
      escapes = true;
  }

  void add_sources(Instruction &derived) {
    for (Value *source : derived.operands()) add_source(source);
  }

  void add_use(const Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    if (derives_pointer(user)) {
      pointers.insert(user);
    } else if (isa<ICmpInst>(user)) {
      comparisons.insert(user);
      add_sources(*user);
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      accesses.push_back(user);
      has_wide_access |= !getLoadStoreType(user)->isSingleValueType() || getLoadStoreType(user)->isVectorTy();
    } else if (const Function *helper = ir::helper_called_by(*user)) {
      parameters.insert(helper->getArg(use.getOperandNo()));
    } else if (isa<MemIntrinsic>(user)) {
      accesses.push_back(user);
      has_wide_access = true;
    } else if (!user->isLifetimeStartOrEnd()) {
      escapes = true;
    }
  }
};

void erase_lifetime_markers(AllocaInst &array) {
  for (User *user : make_early_inc_range(array.users()))
    if (cast<Instruction>(user)->isLifetimeStartOrEnd()) cast<Instruction>(user)->eraseFromParent();
}

void move_whole(AllocaInst &array, bool crosses_barriers, PrivateSpace &space) {
  const uint64_t size = alignTo(std::max<uint64_t>(size_of(array), 1), array.getAlign());
  const PrivateObject object = space.allocate(array.getContext(), size, array.getAlign(), size, crosses_barriers);
  erase_lifetime_markers(array);
  IRBuilder<> builder(&array);
  array.replaceAllUsesWith(space.address(builder, object));
  array.eraseFromParent();
}

/// Replaces the pointers of a frame by offsets, and its accesses by accesses of whole granules.
class Interleaver {
public:
  Interleaver(const Frame &frame, bool crosses_barriers, PrivateSpace &space, uint64_t &spare_words)
      : frame_(frame), space_(space), builder_(frame.arrays[0]), data_(frame.arrays[0]->getDataLayout()) {
    frame.prove_alignments();
    uint64_t size = 0;
    for (AllocaInst *array : frame.arrays) {
      size = alignTo(size, array->getAlign());
      offsets_[array] = builder_.getInt32(size);
      size += size_of(*array);
    }
    for (const uint64_t element : {1, 2})
      if (size <= spare_words * element && is_made_of(element)) {
        widening_ = 4 / element;
        spare_words -= size / element;
      }
    object_ =
        space.allocate(builder_.getContext(), size * widening_, Align(8), is_made_of(8) ? 8 : 4, crosses_barriers);
    object_.is_passed = !frame.parameters.empty();
  }

  void run() {
    // A parameter keeps its type, and carries the offset.
    for (Argument *parameter : frame_.parameters) {
      Function &helper = *parameter->getParent();
      helper.setAttributes(helper.getAttributes().removeParamAttributes(helper.getContext(), parameter->getArgNo()));
      IRBuilder<> builder(&*helper.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      offsets_[parameter] = builder.CreatePtrToInt(parameter, builder.getInt32Ty());
    }
    for (Instruction *pointer : frame_.pointers)
      if (auto *phi = dyn_cast<PHINode>(pointer))
        offsets_[phi] = PHINode::Create(builder_.getInt32Ty(), phi->getNumOperands(), "", phi->getIterator());
    for (Instruction *pointer : frame_.pointers)
      if (auto *phi = dyn_cast<PHINode>(pointer))
        for (const Use &incoming : phi->incoming_values())
          cast<PHINode>(offsets_.lookup(phi))->addIncoming(offset_of(incoming), phi->getIncomingBlock(incoming));
    for (Instruction *access : frame_.accesses) rewrite_access(*access);
    for (Instruction *comparison : frame_.comparisons) rewrite_comparison(cast<ICmpInst>(*comparison));
    for (Use *argument : frame_.arguments) {
      Value *offset = offset_of(*argument);
      auto *call = cast<CallInst>(argument->getUser());
      // What held for the pointer, such as that it is not null, does not hold for the offset.
      call->setAttributes(call->getAttributes().removeParamAttributes(call->getContext(), argument->getOperandNo()));
      IRBuilder<> builder(call);
      argument->set(
          builder.CreateIntToPtr(builder.CreateZExt(offset, builder.getInt64Ty()), argument->get()->getType()));
    }
    for (AllocaInst *array : frame_.arrays) erase_lifetime_markers(*array);
    for (Instruction *pointer : frame_.pointers) pointer->replaceAllUsesWith(PoisonValue::get(pointer->getType()));
    for (Instruction *pointer : frame_.pointers) pointer->eraseFromParent();
  }

private:
  static constexpr int32_t null_offset = -(1 << 30);

  /// Narrow elements may also be filled a word at a time, as scalarise() writes out an initialiser.
  bool is_made_of(uint64_t element) const {
    bool has_element = false;
    for (Instruction *access : frame_.accesses) {
      const uint64_t size = data_.getTypeStoreSize(getLoadStoreType(access));
      const bool is_fill = isa<StoreInst>(access) && size == 4 && element < 4 && isa<Constant>(access->getOperand(0));
      if ((size != element && !is_fill) || getLoadStoreAlignment(access) < element) return false;
      has_element |= !is_fill;
    }
    return has_element;
  }

  Value *offset_of(Value *pointer) {
    if (isa<Constant>(pointer)) return ConstantInt::getSigned(builder_.getInt32Ty(), null_offset);
    if (Value *known = offsets_.lookup(pointer)) return known;
    auto *derived = cast<Instruction>(pointer);
    IRBuilder<> builder(derived);
    Value *offset = nullptr;
    if (auto *choice = dyn_cast<SelectInst>(derived)) {
      Value *chosen = offset_of(choice->getTrueValue());
      offset = builder.CreateSelect(choice->getCondition(), chosen, offset_of(choice->getFalseValue()));
    } else {
      offset = offset_of(derived->getOperand(0));
      if (isa<GetElementPtrInst>(derived))
        offset = builder.CreateAdd(
            offset, builder.CreateTrunc(emitGEPOffset(&builder, data_, derived, true), builder.getInt32Ty()));
    }
    return offsets_[pointer] = offset;
  }

  void rewrite_comparison(ICmpInst &comparison) {
    Value *left = offset_of(comparison.getOperand(0)), *right = offset_of(comparison.getOperand(1));
    builder_.SetInsertPoint(&comparison);
    comparison.replaceAllUsesWith(builder_.CreateICmp(comparison.getSignedPredicate(), left, right));
    comparison.eraseFromParent();
  }

  Value *load_granule(Type *type, Value *offset) {
    LoadInst *load = builder_.CreateAlignedLoad(type, space_.address(builder_, object_, offset), Align(4));
    set_memory_class(*load, object_.memory_class);
    return load;
  }

  void store_granule(Value *value, Value *offset) {
    set_memory_class(*builder_.CreateAlignedStore(value, space_.address(builder_, object_, offset), Align(4)),
                     object_.memory_class);
  }

  Value *shift_in_word(Value *offset) { return builder_.CreateShl(builder_.CreateAnd(offset, 3), 3); }

  Value *widened(Value *offset) { return builder_.CreateShl(offset, Log2_64(widening_), "", false, true); }

  Value *byte_address(Value *offset) {
    return builder_.CreatePtrAdd(space_.address(builder_, object_, offset), builder_.CreateAnd(offset, 3));
  }

  Value *load_piece(IntegerType *type, Value *offset) {
    if (space_.addresses_bytes() && type->getBitWidth() < 32) return builder_.CreateLoad(type, byte_address(offset));
    if (widening_ > 1) return builder_.CreateTrunc(load_granule(builder_.getInt32Ty(), widened(offset)), type);
    Value *word = load_granule(builder_.getInt32Ty(), offset);
    if (type->getBitWidth() == 32) return word;
    return builder_.CreateTrunc(builder_.CreateLShr(word, shift_in_word(offset)), type);
  }

  void store_piece(Value *piece, Value *offset) {
    const unsigned bits = piece->getType()->getIntegerBitWidth();
    if (widening_ > 1) return store_granule(builder_.CreateZExt(piece, builder_.getInt32Ty()), widened(offset));
    if (bits == 32) return store_granule(piece, offset);
    if (space_.addresses_bytes()) return void(builder_.CreateStore(piece, byte_address(offset)));
    Value *shift = shift_in_word(offset);
    Value *hole = builder_.CreateNot(builder_.CreateShl(builder_.getInt32((1U << bits) - 1), shift));
    Value *rest = builder_.CreateAnd(builder_.CreateFreeze(load_granule(builder_.getInt32Ty(), offset)), hole);
    Value *placed = builder_.CreateShl(builder_.CreateZExt(builder_.CreateFreeze(piece), builder_.getInt32Ty()), shift);
    store_granule(builder_.CreateOr(rest, placed), offset);
  }

  void rewrite_access(Instruction &access) {
    Value *offset = offset_of(getLoadStorePointerOperand(&access));
    builder_.SetInsertPoint(&access);
    Type *type = getLoadStoreType(&access);
    const uint64_t size = data_.getTypeStoreSize(type);
    const uint64_t piece =
        std::min({getLoadStoreAlignment(&access).value(), size & -size, object_.granule / widening_});
    invariant(object_.granule == 4 || piece == 8, "granules of 8 bytes are accessed whole");
    const bool is_granule = size == object_.granule && piece == size;
    if (isa<LoadInst>(access))
      access.replaceAllUsesWith(is_granule ? load_granule(type, offset) : load_in_pieces(type, offset, piece));
    else if (is_granule)
      store_granule(access.getOperand(0), offset);
    else
      store_in_pieces(access.getOperand(0), offset, piece);
    access.eraseFromParent();
  }

  Value *load_in_pieces(Type *type, Value *offset, uint64_t piece) {
    const uint64_t size = data_.getTypeStoreSize(type);
    Type *whole = builder_.getIntNTy(size * 8);
    Value *bits = nullptr;
    for (uint64_t at = 0; at < size; at += piece) {
      Value *loaded = load_piece(builder_.getIntNTy(piece * 8), builder_.CreateAdd(offset, builder_.getInt32(at)));
      Value *placed = builder_.CreateShl(builder_.CreateZExt(loaded, whole), at * 8);
      bits = bits ? builder_.CreateOr(bits, placed) : placed;
    }
    return type->isIntegerTy() ? builder_.CreateTrunc(bits, type) : builder_.CreateBitOrPointerCast(bits, type);
  }

  void store_in_pieces(Value *value, Value *offset, uint64_t piece) {
    const uint64_t size = data_.getTypeStoreSize(value->getType());
    Type *whole = builder_.getIntNTy(size * 8);
    Value *bits = value->getType()->isIntegerTy() ? builder_.CreateZExt(value, whole)
                                                  : builder_.CreateBitOrPointerCast(value, whole);
    for (uint64_t at = 0; at < size; at += piece)
      store_piece(builder_.CreateTrunc(builder_.CreateLShr(bits, at * 8), builder_.getIntNTy(piece * 8)),
                  builder_.CreateAdd(offset, builder_.getInt32(at)));
  }

  const Frame &frame_;
  PrivateSpace &space_;
  IRBuilder<> builder_;
  const DataLayout &data_;
  PrivateObject object_;
  /// Above 1, each byte or short has a word of its own, so that a store need not read its neighbours.
  uint64_t widening_ = 1;
  DenseMap<Value *, Value *> offsets_;
};

} // namespace

bool interleave_private_arrays(Function &item, const Barriers &barriers, PrivateSpace &space) {
  DenseSet<AllocaInst *> moved;
  uint64_t spare_words = 384; // For widened elements. More would fill the first cache.
  for (AllocaInst *first : allocas_of(item)) {
    if (moved.contains(first)) continue;
    const Frame frame(*first);
    moved.insert_range(frame.arrays);
    const bool crosses_barriers = frame.crosses(barriers);
    if (frame.escapes || frame.has_wide_access)
      for (AllocaInst *array : frame.arrays) move_whole(*array, crosses_barriers, space);
    else
      Interleaver(frame, crosses_barriers, space, spare_words).run();
  }
  return !moved.empty();
}

void interleave_chosen_arrays(Function &function, PrivateSpace &space,
                              function_ref<bool(uint64_t, ArrayRef<Instruction *>)> choose) {
  DenseSet<AllocaInst *> seen;
  uint64_t spare_words = 0;
  for (AllocaInst *first : allocas_of(function)) {
    if (seen.contains(first)) continue;
    const Frame frame(*first);
    seen.insert_range(frame.arrays);
    const auto is_made_of_bits = [](const Instruction *access) {
      if (isa<MemIntrinsic>(access) || access->isAtomic()) return false;
      Type *type = getLoadStoreType(access);
      return type->isPointerTy() || (type->isSingleValueType() && type->getScalarSizeInBits() >= 8);
    };
    uint64_t bytes = 0;
    for (const AllocaInst *array : frame.arrays)
      bytes = alignTo(alignTo(bytes, array->getAlign()) + size_of(*array), 8);
    if (!frame.escapes && all_of(frame.accesses, is_made_of_bits) && choose(bytes, frame.accesses))
      Interleaver(frame, true, space, spare_words).run();
  }
}

void move_private_arrays(Function &item, const Barriers &barriers, PrivateSpace &space) {
  uint64_t stack_left = 32 << 10;
  for (AllocaInst *array : allocas_of(item)) {
    const bool crosses_barriers = !barriers.empty() && Frame(*array).crosses(barriers);
    if (crosses_barriers || size_of(*array) > stack_left) {
      move_whole(*array, crosses_barriers, space);
      continue;
    }
    stack_left -= size_of(*array);
    if (!barriers.empty()) erase_lifetime_markers(*array);
  }
}

uint64_t private_array_bytes(Function &item) {
  uint64_t total = 0;
  for (const AllocaInst *array : allocas_of(item)) total += size_of(*array);
  return total;
}

} // namespace runnel::simd
