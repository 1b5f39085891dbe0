#include "targets/gpu/row_accesses.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

/// Threads that are closer share their sectors.
constexpr int64_t fewest_bytes_apart = 64;
constexpr int64_t longest_lag = 3;

bool may_touch(const Instruction &other, const Argument &buffer) {
  if (!other.mayReadOrWriteMemory() || other.isLifetimeStartOrEnd() ||
      (buffer.hasNoAliasAttr() && buffer.onlyReadsMemory()))
    return false;
  if (!isa<LoadInst, StoreInst>(other) || other.isAtomic() || other.isVolatile()) return true;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(getLoadStorePointerOperand(&other), objects, nullptr, 0);
  return any_of(objects, [&](const Value *object) {
    const bool is_another_buffer =
        isa<Argument>(object) && object != &buffer && (buffer.hasNoAliasAttr() || isIdentifiedObject(object));
    return !is_another_buffer && !isa<AllocaInst, GlobalVariable>(object);
  });
}

class Finder {
public:
  Finder(const Loop &loop, bool is_counted, const ThreadIds &ids, ir::TripCounts &trips)
      : loop_(loop), is_counted_(is_counted), ids_(ids), trips_(trips), evolution_(trips.evolution) {}

  SmallVector<RowAccess> run() {
    for (BasicBlock *block : loop_.blocks())
      for (Instruction &instruction : *block) {
        if (instruction.mayReadOrWriteMemory()) all_.push_back(&instruction);
        if (const std::optional<RowAccess> row = as_row_access(instruction)) rows_.push_back(*row);
      }
    SmallVector<RowAccess> found;
    for (RowAccess row : rows_)
      if (isa<LoadInst>(row.access) ? choose_way_to_load(row) : may_gather(row)) found.push_back(row);
    return found;
  }

private:
  const SCEV *change_with(const SCEV *offset, ArrayRef<Value *> ids) const {
    ValueToSCEVMapTy moved;
    for (Value *id : ids) moved[id] = evolution_.getAddExpr(evolution_.getSCEV(id), evolution_.getOne(id->getType()));
    return evolution_.getMinusSCEV(SCEVParameterRewriter::rewrite(offset, evolution_, moved), offset);
  }

  /// As the start of a row of a sparse matrix does.
  bool comes_of_own_data(const SCEV *offset) const {
    return SCEVExprContains(offset, [&](const SCEV *part) {
      auto *load = isa<SCEVUnknown>(part) ? dyn_cast<LoadInst>(cast<SCEVUnknown>(part)->getValue()) : nullptr;
      if (!load || isa<AllocaInst>(getUnderlyingObject(load->getPointerOperand()))) return false;
      const SCEV *place = evolution_.removePointerBase(evolution_.getSCEV(load->getPointerOperand()));
      return !change_with(place, ids_.across)->isZero() || comes_of_own_data(place);
    });
  }

  bool is_own_row(const SCEV *offset) const {
    // Such rows are often short. With branches in the trip, vectors then cost more registers than they save loads.
    if (comes_of_own_data(offset)) return loop_.getNumBlocks() == 1;
    const auto *apart = dyn_cast<SCEVConstant>(change_with(offset, ids_.across));
    return (!apart || apart->getAPInt().abs().uge(fewest_bytes_apart)) &&
           !(ids_.within && change_with(offset, ids_.within)->isZero());
  }

  std::optional<RowAccess> as_row_access(Instruction &access) const {
    if (!isa<LoadInst, StoreInst>(access) || access.isAtomic() || access.isVolatile() ||
        trips_.loops.getLoopFor(access.getParent()) != &loop_)
      return std::nullopt;
    Type *type = getLoadStoreType(&access);
    const uint64_t bits = type->getPrimitiveSizeInBits();
    const SCEV *address = evolution_.getSCEV(getLoadStorePointerOperand(&access));
    const auto *base = dyn_cast<SCEVUnknown>(evolution_.getPointerBase(address));
    const auto *buffer = base ? dyn_cast<Argument>(base->getValue()) : nullptr;
    if (!buffer || buffer->getDereferenceableBytes() || !is_contained({8U, 16U, 32U, 64U}, bits) ||
        getLoadStoreAlignment(&access) < bits / 8)
      return std::nullopt;
    const auto *offset = dyn_cast<SCEVAddRecExpr>(
        evolution_.getTruncateOrNoop(evolution_.removePointerBase(address), Type::getInt32Ty(type->getContext())));
    const auto *step =
        offset && offset->getLoop() == &loop_ ? dyn_cast<SCEVConstant>(offset->getStepRecurrence(evolution_)) : nullptr;
    if (!step || step->getAPInt().abs() != bits / 8 || !is_own_row(offset->getStart())) return std::nullopt;
    const bool is_aligned_alike = !comes_of_own_data(offset->getStart()) &&
                                  evolution_.getMinTrailingZeros(change_with(offset->getStart(), ids_.across)) >= 4;
    return RowAccess{&access, offset->getStart(), base->getValue(), step->getAPInt().getSExtValue(), is_aligned_alike};
  }

  bool is_in_every_trip(const RowAccess &row) const {
    return is_counted_ && trips_.dominators.dominates(row.access->getParent(), loop_.getLoopLatch());
  }

  /// How many trips after the store the load comes to the same element: 0 if it comes first. Nothing if unknown.
  std::optional<int64_t> lag_between(const Instruction *store, const Instruction *load) const {
    const auto *written = find_if(rows_, [&](const RowAccess &row) { return row.access == store; });
    const auto *read = find_if(rows_, [&](const RowAccess &row) { return row.access == load; });
    if (written == rows_.end() || read == rows_.end() || written->base != read->base || written->step != read->step)
      return std::nullopt;
    const auto *distance = dyn_cast<SCEVConstant>(evolution_.getMinusSCEV(written->first_offset, read->first_offset));
    if (!distance) return std::nullopt;
    const int64_t lag = distance->getAPInt().getSExtValue() / read->step;
    if (lag < 0 || (lag == 0 && trips_.dominators.dominates(load, store))) return 0;
    const bool may_recall = lag > 0 && lag <= longest_lag && is_in_every_trip(*written) && is_in_every_trip(*read);
    return may_recall ? std::optional(lag) : std::nullopt;
  }

  SmallVector<Instruction *> others_that_may_touch(const RowAccess &row) const {
    return to_vector(make_filter_range(all_, [&](const Instruction *other) {
      return other != row.access && may_touch(*other, *cast<Argument>(row.base));
    }));
  }

  bool choose_way_to_load(RowAccess &row) const {
    SmallVector<Instruction *> writers = others_that_may_touch(row);
    erase_if(writers, [](const Instruction *other) { return !other->mayWriteToMemory(); });
    row.way = is_in_every_trip(row) ? RowAccess::Ahead : RowAccess::OnDemand;
    if (writers.empty()) return true;
    const std::optional<int64_t> lag = writers.size() == 1 ? lag_between(writers[0], row.access) : std::nullopt;
    if (!lag || *lag == 0) return lag.has_value();
    row.way = RowAccess::Recalled;
    row.store = writers[0];
    row.lag = *lag;
    return true;
  }

  bool may_gather(RowAccess &row) const {
    row.way = RowAccess::Gathered;
    return is_in_every_trip(row) && all_of(others_that_may_touch(row), [&](const Instruction *other) {
             return isa<LoadInst>(other) && lag_between(row.access, other);
           });
  }

  const Loop &loop_;
  bool is_counted_;
  const ThreadIds &ids_;
  ir::TripCounts &trips_;
  ScalarEvolution &evolution_;
  SmallVector<Instruction *> all_;
  SmallVector<RowAccess> rows_;
};

} // namespace

SmallVector<RowAccess> find_row_accesses(const Loop &loop, bool is_counted, const ThreadIds &ids,
                                         ir::TripCounts &trips) {
  return Finder(loop, is_counted, ids, trips).run();
}

} // namespace runnel::gpu
