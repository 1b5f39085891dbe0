#include "ir/private_fills.h"

#include "ir/reducible_loops.h"
#include "ir/trip_counts.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace runnel::ir {
namespace {

/// Filling less costs less than finding out how much to fill.
constexpr uint64_t fewest_bytes = 256;

/// Zero unless it zeroes a whole private array that is worth the trouble.
uint64_t bytes_zeroed(const Instruction &instruction) {
  const auto *fill = dyn_cast<MemSetInst>(&instruction);
  const auto *array = fill ? dyn_cast<AllocaInst>(fill->getRawDest()) : nullptr;
  if (!array || !isa<Constant>(fill->getValue()) || !cast<Constant>(fill->getValue())->isNullValue()) return 0;
  const uint64_t size = array->getAllocationSize(fill->getDataLayout())->getFixedValue();
  const auto *length = dyn_cast<ConstantInt>(fill->getLength());
  return length && length->equalsInt(size) && size >= fewest_bytes && size % 4 == 0 ? size : 0;
}

/// Returns false if the array has any other use.
bool collect_accesses(Value &pointer, const MemSetInst &fill, SmallVectorImpl<Instruction *> &accesses) {
  return all_of(pointer.uses(), [&](const Use &use) {
    auto *user = cast<Instruction>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) return collect_accesses(*user, fill, accesses);
    if (!isa<LoadInst, StoreInst>(user)) return user == &fill || user->isLifetimeStartOrEnd();
    accesses.push_back(user);
    return use.getOperandNo() == unsigned{isa<StoreInst>(user)};
  });
}

Value *offset_in_array(IRBuilder<> &builder, Value *pointer) {
  if (isa<AllocaInst>(pointer)) return builder.getInt64(0);
  auto *derived = cast<Instruction>(pointer);
  Value *before = offset_in_array(builder, derived->getOperand(0));
  if (!isa<GetElementPtrInst>(derived)) return before;
  Value *step = emitGEPOffset(&builder, derived->getDataLayout(), derived, true);
  return builder.CreateAdd(before, builder.CreateSExt(step, builder.getInt64Ty()));
}

class Trimmer {
public:
  explicit Trimmer(MemSetInst &fill)
      : fill_(fill), array_(*cast<AllocaInst>(fill.getRawDest())), size_(bytes_zeroed(fill)),
        trips_(*fill.getFunction()), evolution_(trips_.evolution), expander_(evolution_, "reach"),
        wide_(Type::getInt64Ty(fill.getContext())) {}

  bool run() {
    SmallVector<Instruction *> accesses, unbounded;
    if (!collect_accesses(array_, fill_, accesses) || !find_place(accesses)) return false;
    const SCEV *reach = evolution_.getZero(wide_);
    uint64_t widest = 0;
    for (Instruction *access : accesses) {
      widest = std::max<uint64_t>(widest, fill_.getDataLayout().getTypeStoreSize(getLoadStoreType(access)));
      const SCEV *last = last_offset(*access);
      if (last)
        reach = evolution_.getSMaxExpr(reach, last);
      else if (isa<LoadInst>(access))
        unbounded.push_back(access);
      else
        return false;
    }
    if (evolution_.getSignedRangeMin(reach).sge(static_cast<int64_t>(size_ / 2))) return false;
    Value *last = expander_.expandCodeFor(reach, wide_, place_);
    expander_.clear();
    for (Instruction *load : unbounded) guard(*load, last, widest);
    fill_up_to(last, widest);
    return true;
  }

private:
  /// As late as it can be without being repeated, so that the loops' bounds are known there.
  bool find_place(ArrayRef<Instruction *> accesses) {
    if (has_irreducible_loops(*fill_.getFunction(), trips_.loops)) return false;
    for (Instruction *access : accesses)
      place_ = place_ ? trips_.dominators.findNearestCommonDominator(place_, access) : access;
    for (const Loop *loop = nullptr;
         place_ && (loop = trips_.loops.getLoopFor(place_->getParent())) && !loop->contains(&fill_);)
      place_ = loop->getLoopPredecessor() ? loop->getLoopPredecessor()->getTerminator() : nullptr;
    return place_ && trips_.dominators.dominates(&fill_, place_);
  }

  /// No offset of the access is higher. Null if that is unknown at the fill's place.
  const SCEV *last_offset(Instruction &access) {
    const SCEV *address = evolution_.getSCEV(getLoadStorePointerOperand(&access));
    if (evolution_.getPointerBase(address) != evolution_.getSCEV(&array_)) return nullptr;
    const SCEV *offset = evolution_.getNoopOrSignExtend(evolution_.removePointerBase(address), wide_);
    while (const auto *walk = dyn_cast<SCEVAddRecExpr>(offset)) {
      if (walk->getLoop()->contains(&fill_)) break;
      const auto *step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution_));
      if (!step || step->getAPInt().abs().ugt(size_)) return nullptr;
      offset = walk->getStart();
      if (step->getAPInt().isNegative()) continue;
      const SCEV *trips = evolution_.getSymbolicMaxBackedgeTakenCount(walk->getLoop());
      if (isa<SCEVCouldNotCompute>(trips) || trips->getType()->getIntegerBitWidth() > 64) return nullptr;
      const SCEV *few = evolution_.getUMinExpr(evolution_.getNoopOrZeroExtend(trips, wide_),
                                               evolution_.getConstant(wide_, UINT32_MAX));
      offset = evolution_.getAddExpr(offset, evolution_.getMulExpr(step, few));
    }
    const auto changes_later = [&](const SCEV *part) {
      return isa<SCEVAddRecExpr>(part) && !cast<SCEVAddRecExpr>(part)->getLoop()->contains(&fill_);
    };
    return !SCEVExprContains(offset, changes_later) && expander_.isSafeToExpandAt(offset, place_) ? offset : nullptr;
  }

  /// A load that starts beyond every store's end finds nothing.
  void guard(Instruction &load, Value *last, uint64_t widest) const {
    const auto uses = to_vector(make_pointer_range(load.uses()));
    IRBuilder<> builder(load.getNextNode());
    Value *end = builder.CreateAdd(last, builder.getInt64(widest));
    Value *offset = offset_in_array(builder, getLoadStorePointerOperand(&load));
    Value *limit = builder.CreateBinaryIntrinsic(Intrinsic::umin, end, builder.getInt64(size_));
    Value *is_filled = builder.CreateICmpSLT(builder.CreateTrunc(offset, builder.getInt32Ty()),
                                             builder.CreateTrunc(limit, builder.getInt32Ty()));
    Value *guarded = builder.CreateSelect(is_filled, &load, Constant::getNullValue(load.getType()));
    for (Use *use : uses) use->set(guarded);
  }

  /// With room for a load that starts inside the last store.
  void fill_up_to(Value *last, uint64_t widest) {
    const uint64_t piece = widest == 8 && size_ % 8 == 0 ? 8 : 4;
    IRBuilder<> builder(place_);
    Value *bytes = builder.CreateAdd(last, builder.getInt64(2 * widest + piece - 1));
    bytes = builder.CreateBinaryIntrinsic(Intrinsic::umin, bytes, builder.getInt64(size_));
    Value *pieces = builder.CreateTrunc(builder.CreateLShr(bytes, Log2_64(piece)), builder.getInt32Ty());
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(pieces, place_->getIterator());
    builder.SetInsertPoint(body);
    Type *type = builder.getIntNTy(8 * piece);
    builder.CreateAlignedStore(Constant::getNullValue(type), builder.CreateGEP(type, &array_, index),
                               std::min(array_.getAlign(), Align(piece)));
    fill_.eraseFromParent();
  }

  MemSetInst &fill_;
  AllocaInst &array_;
  uint64_t size_;
  ir::TripCounts trips_;
  ScalarEvolution &evolution_;
  SCEVExpander expander_;
  Type *wide_;
  Instruction *place_ = nullptr;
};

} // namespace

bool trim_private_fills(Function &function) {
  // Each needs the loops analysed afresh.
  constexpr size_t most_arrays = 16;
  SmallVector<MemSetInst *> fills;
  for (Instruction &instruction : instructions(function))
    if (bytes_zeroed(instruction) && fills.size() < most_arrays) fills.push_back(cast<MemSetInst>(&instruction));
  bool changed = false;
  for (MemSetInst *fill : fills) changed |= Trimmer(*fill).run();
  return changed;
}

} // namespace runnel::ir
