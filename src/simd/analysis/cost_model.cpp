#include "simd/analysis/cost_model.h"

#include "simd/analysis/access_groups.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

using namespace llvm;

namespace runnel::simd {
namespace {

constexpr double trip_count = 12;
constexpr double scalar_operation = 0.3, vector_operation = 0.5;
/// How many instructions the processor looks ahead, and so how far it overlaps one iteration with the next.
constexpr double window = 80;
constexpr double most_streams = 16;

bool is_slow_real(const Instruction &instruction) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  return instruction.getOpcode() == Instruction::FDiv || (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt);
}

bool is_real_call(const Instruction &instruction) {
  return isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && primitive_of(instruction) == Primitive::None;
}

bool is_reduction(const Instruction &instruction) {
  return isa<IntrinsicInst>(instruction) && !instruction.getType()->isVectorTy() &&
         !instruction.getType()->isAggregateType() && !instruction.mayReadOrWriteMemory() &&
         any_of(instruction.operands(), [](const Value *operand) { return operand->getType()->isVectorTy(); });
}

bool is_free(const Instruction &instruction) {
  return isa<PHINode, GetElementPtrInst, BitCastInst, AddrSpaceCastInst, FreezeInst, ExtractValueInst, InsertValueInst,
             AllocaInst>(instruction) ||
         instruction.isLifetimeStartOrEnd();
}

/// Whether it is the counter, give or take values that the loop leaves alone.
bool counts_with(const Value *value, const PHINode &counter, const Loop &loop) {
  if (value == &counter) return true;
  const auto *step = dyn_cast<Instruction>(value);
  if (!step || !(isa<CastInst, GetElementPtrInst>(step) || step->getOpcode() == Instruction::Add)) return false;
  auto moving =
      make_filter_range(step->operands(), [&](const Value *operand) { return !loop.isLoopInvariant(operand); });
  return hasSingleElement(moving) && counts_with(*moving.begin(), counter, loop);
}

/// Whether LLVM is likely to widen a work-item's own loop: it carries only a counter, and walks arrays with it.
bool suits_loop_vectoriser(const Loop &loop) {
  if (!loop.isInnermost() || !loop.getExitingBlock() || !hasSingleElement(loop.getHeader()->phis())) return false;
  const PHINode &counter = *loop.getHeader()->phis().begin();
  using namespace PatternMatch;
  if (!match(counter.getIncomingValueForBlock(loop.getLoopLatch()), m_Add(m_Specific(&counter), m_One()))) return false;
  DenseMap<const MDNode *, const Instruction *> stores; // By class.
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &store : make_filter_range(*block, IsaPred<StoreInst>))
      stores[store.getMetadata(LLVMContext::MD_tbaa)] = &store;
  return all_of(loop.blocks(), [&](const BasicBlock *block) {
    return all_of(*block, [&](const Instruction &instruction) {
      if (instruction.getType()->isVectorTy() || instruction.isAtomic()) return false;
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (!address) return !instruction.mayReadOrWriteMemory();
      const Instruction *store = stores.lookup(instruction.getMetadata(LLVMContext::MD_tbaa));
      const bool may_feed_next_trip = store && getLoadStorePointerOperand(store) != address;
      return !may_feed_next_trip && counts_with(address, counter, loop);
    });
  });
}

/// The straight-line code of one loop, without its inner loops.
struct Body {
  double busy = 0; ///< Cycles in which the processor issues its work.
  double instructions = 0;
  double longest_chain = 0;
  double recurrence = 0; ///< The longest chain from one iteration to the next.
  double live = 0, most_live = 0;
  SmallPtrSet<const MDNode *, 4> streams; ///< The classes of memory in which each lane walks along a page of its own.
  double carried = 0;                     ///< Registers' worth of values that pass from one iteration to the next.

  /// Each is loaded and stored again in every iteration.
  double spilled_phis(unsigned registers) const { return std::max(0.0, carried - registers + 4); }
};

class Estimate {
public:
  explicit Estimate(const ShapeAnalysis &shapes)
      : shapes_(shapes), target_(shapes.options().target), layout_(shapes.layout()), loops_(shapes.order().loops()) {}

  double per_work_item() {
    find_last_uses();
    for (BasicBlock *block : shapes_.order().blocks()) visit(*block);
    double total = 0;
    for (const auto &[loop, body] : bodies_) {
      const double spilled =
          std::max(0.0, body.most_live - target_.vector_registers * 0.8) / std::max(body.most_live, 1.0);
      const double exposed = body.longest_chain * body.instructions / (body.instructions + window);
      // The processor fetches ahead in only so many streams.
      const double unforeseen =
          std::max(1.0, static_cast<double>(body.streams.size() * layout_.width()) / most_streams);
      total += std::sqrt(unforeseen) * iterations(loop) *
               std::max({body.busy * (1 + 1.2 * spilled) + body.spilled_phis(target_.vector_registers) + 1,
                         body.recurrence, exposed}) /
               (is_scalar() && loop && suits_loop_vectoriser(*loop) ? target_.vector_bytes / 8 : 1);
    }
    return total / layout_.width();
  }

private:
  bool is_scalar() const { return layout_.is_scalar(); }
  bool is_wide(const Value *value) const { return !is_scalar() && !shapes_.shape(value).is_strided(); }

  double copies(Shape shape) const {
    return (shape.by_column ? layout_.columns : 1) * (shape.by_row ? layout_.rows : 1);
  }

  double registers(Type *type) const {
    const double bits = type->isPointerTy() ? 64 : type->getPrimitiveSizeInBits().getFixedValue();
    return std::max(1.0, bits * layout_.lanes / (8 * target_.vector_bytes));
  }

  /// Lanes that have left a divergent loop idle until the slowest is done.
  double iterations(const Loop *loop) const {
    if (!loop) return 1;
    const bool diverges = !is_scalar() && shapes_.plan().mask_owner(shapes_.order().index(loop->getHeader())) ==
                                              shapes_.order().index(loop->getHeader());
    return iterations(loop->getParentLoop()) * trip_count * likelihood_.lookup(loop->getHeader()) *
           (diverges ? 1 + 0.1 * std::log2(layout_.width()) : 1);
  }

  /// How often a block runs, for each iteration of its loop; for a header, how often the loop is entered.
  double find_likelihood(const BasicBlock &block) const {
    const BlockOrder &order = shapes_.order();
    if (block.isEntryBlock()) return 1;
    const BasicBlock *opener = order[shapes_.plan().opener(order.index(&block))];
    const double inherited = loops_.isLoopHeader(opener) ? 1 : likelihood_.lookup(opener);
    if (all_of(predecessors(&block), [&](const BasicBlock *from) { return is_rare_edge(*from, block); }))
      return inherited * 0.001;
    const auto *branch = dyn_cast<BranchInst>(opener->getTerminator());
    if (block.getSinglePredecessor() != opener || !branch || branch->isUnconditional() || hasBranchWeightMD(*branch))
      return inherited;
    const unsigned side = branch->getSuccessor(1) == &block;
    const Loop *loop = loops_.getLoopFor(opener);
    const BasicBlock *other = branch->getSuccessor(1 - side);
    const bool other_side_leaves = loop && !loop->contains(other);
    if (other == order.blocks().back() || (other->size() == 1 && other->getSingleSuccessor() == order.blocks().back()))
      if (!needs_equal_data(branch->getCondition(), side == 0)) return inherited; // A guard, which most pass.
    if (!other_side_leaves && needs_equal_data(branch->getCondition(), side == 0)) return inherited * 0.05;
    return inherited * (other_side_leaves || (!is_scalar() && shapes_.branch_diverges(opener)) ? 1 : 0.75);
  }

  double gather_cost(const Instruction &access, bool masked) const {
    const bool is_store = isa<StoreInst>(access);
    if (getLoadStoreType(&access)->isVectorTy())
      return std::max<double>(layout_.lanes, registers(getLoadStoreType(&access))) * (masked ? 1.7 : 1.3);
    const bool native = is_store ? target_.mask_registers && getLoadStoreType(&access)->getScalarSizeInBits() >= 32
                                 : target_.fast_gather;
    if (native && layout_.lanes >= 8) return layout_.lanes * (is_store ? 1.1 : target_.slowed_gather ? 1.8 : 0.65) + 2;
    return layout_.lanes * (masked ? 1.7 : 1.3);
  }

  double group_cost(const AccessGroup &group) const {
    const Instruction &access = group.anchor_access();
    const Shape address = shapes_.shape(getLoadStorePointerOperand(&access));
    const bool masked = shapes_.is_masked(access.getParent());
    const double vectors = registers(getLoadStoreType(&access));
    const double test = address.kind == Shape::Likely ? 3 : 0;
    const double length = group.record_length,
                 shuffles = std::min(length * std::log2(length), length * group.member_count());
    double cost = 0;
    switch (group.kind) {
    case AccessGroup::Flat: cost = masked ? 1.5 : 0.5; break;
    case AccessGroup::Contiguous: cost = vectors + test; break;
    case AccessGroup::Interleaved: cost = vectors * (length + shuffles) + test; break;
    case AccessGroup::Chunks: cost = layout_.lanes * (masked ? 1.5 : 1) + vectors * shuffles; break;
    case AccessGroup::Scattered:
      cost = address.has_stride() && address.stride == 0 ? test + 1 : gather_cost(access, masked);
    }
    // Lanes far apart each need a cache line of their own, and there are few enough ways that they evict each other.
    if (group.kind >= AccessGroup::Chunks && address.kind != Shape::Likely) cost *= 1 + 0.1 * (layout_.parts() - 1);
    if (masked || isa<StoreInst>(access)) return cost * layout_.parts();
    return cost * (address.differs_by_column() ? layout_.columns : 1) * (address.by_row ? layout_.rows : 1);
  }

  /// Whether each lane walks along a long row that no other work-item reads.
  bool is_stream(const Instruction &access, const Loop &loop) const {
    const Value *address = getLoadStorePointerOperand(&access);
    const Shape shape = shapes_.shape(address);
    return shapes_.options().thorough && shapes_.options().local_size[1] == 1 && shape.has_stride() &&
           std::abs(shape.stride) >= 2048 && any_of(loop.getHeader()->phis(), [&](const PHINode &counter) {
             return counts_with(address, counter, loop);
           });
  }

  double narrow_cost(const Instruction &instruction) const {
    if (is_free(instruction) || (isa<CastInst>(instruction) && instruction.getType()->isIntOrPtrTy())) return 0;
    if (instruction.isAtomic()) return getAtomicSyncScopeID(&instruction) == SyncScope::SingleThread ? 1.5 : 15;
    if (is_real_call(instruction) || isa<MemIntrinsic>(instruction)) return 20;
    Type *type = isa<StoreInst>(instruction) ? instruction.getOperand(0)->getType() : instruction.getType();
    const double vectors = is_scalar() ? registers(type) : 1;
    if (instruction.isIntDivRem()) return (isa<Constant>(instruction.getOperand(1)) ? 1.5 : 8) * vectors;
    if (is_slow_real(instruction)) return type->isVectorTy() ? 6 * vectors : 3.5;
    if (isa<StoreInst>(instruction)) return vectors;
    // An element that is broadcast can be loaded so.
    if (!is_scalar() && isa<ExtractElementInst, InsertElementInst>(instruction)) return 0;
    const bool uses_vector_unit = type->isFPOrFPVectorTy() || type->isVectorTy() || isa<LoadInst>(instruction);
    return uses_vector_unit ? vector_operation * vectors : scalar_operation;
  }

  double wide_cost(const Instruction &instruction) const {
    if (is_free(instruction)) return 0;
    if (is_reduction(instruction)) return layout_.lanes * 4;
    if (is_real_call(instruction) || instruction.mayReadOrWriteMemory()) {
      const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction);
      if (atomic && shapes_.shape(atomic->getPointerOperand()).is_flat()) return 20;
      return primitive_of(instruction) != Primitive::None ? 1 : layout_.lanes * (narrow_cost(instruction) + 1);
    }
    double vectors = registers(instruction.getType());
    if (instruction.getNumOperands() > 0 && !isa<CallInst>(instruction))
      vectors = std::max(vectors, registers(instruction.getOperand(0)->getType()));
    if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) return vectors;
    if (instruction.isIntDivRem()) return vectors * (isa<Constant>(instruction.getOperand(1)) ? 4 : 16);
    if (is_slow_real(instruction)) return vectors * target_.vector_bytes / 5;
    if (instruction.getOpcode() == Instruction::Mul) return vectors * (instruction.getType()->isIntegerTy(64) ? 2 : 1);
    // An extension that only feeds addresses is folded into them.
    if (isa<SExtInst, ZExtInst>(instruction) && all_of(instruction.users(), IsaPred<GetElementPtrInst>)) return 0;
    return vectors * vector_operation;
  }

  double latency(const Instruction &instruction) const {
    if (is_free(instruction)) return 0;
    if (isa<LoadInst>(instruction)) {
      const bool gathers = is_wide(instruction.getOperand(0));
      return gathers ? 25 : 6;
    }
    if (is_slow_real(instruction) || instruction.isIntDivRem()) return 18;
    if (instruction.getOpcode() == Instruction::Mul) return is_wide(&instruction) ? 10 : 3;
    if (isa<CmpInst>(instruction)) return 3;
    return instruction.getType()->isFPOrFPVectorTy() && !isa<SelectInst>(instruction) ? 4 : 1;
  }

  double branch_cost(const BasicBlock &block) const {
    if (!shapes_.branch_diverges(&block)) return block.getSingleSuccessor() ? 0 : 0.5;
    // Whichever work-item it is, the processor predicts that it does not take a rare edge.
    if (is_scalar() && any_of(successors(&block), [&](const BasicBlock *next) { return is_rare_edge(block, *next); }))
      return 0.5;
    // There are few mask registers, and few ports that work on them.
    return is_scalar() ? 2 : 2 + layout_.parts() + 2 * std::max(0.0, layout_.parts() - 4.0);
  }

  void find_last_uses() {
    for (const BasicBlock *block : shapes_.order().blocks())
      for (const Instruction &user : *block) {
        if (!isa<PHINode>(user))
          for (const Value *operand : user.operands()) last_use_[operand] = &user;
        if (user.isTerminator())
          for (const BasicBlock *successor : successors(block))
            for (const PHINode &phi : successor->phis()) last_use_[phi.getIncomingValueForBlock(block)] = &user;
      }
  }

  /// Counts only values made in the same loop: the others can be read from memory at little cost.
  void track_registers(const Instruction &instruction, Body &body) {
    body.live -= released_.lookup(&instruction);
    const Instruction *last = last_use_.lookup(&instruction);
    const bool is_vector =
        is_wide(&instruction) || instruction.getType()->isVectorTy() || instruction.getType()->isFloatingPointTy();
    if (!last || !is_vector || isa<GetElementPtrInst>(instruction) ||
        loops_.getLoopFor(last->getParent()) != loops_.getLoopFor(instruction.getParent()) ||
        (target_.mask_registers && instruction.getType()->isIntegerTy(1)))
      return;
    const double held = (is_wide(&instruction) || is_scalar() ? registers(instruction.getType()) : 1) *
                        copies(shapes_.shape(&instruction));
    if (isa<PHINode>(instruction) && loops_.isLoopHeader(instruction.getParent())) body.carried += held;
    released_[last] += held;
    body.live += held;
    body.most_live = std::max(body.most_live, body.live);
  }

  /// `carried` follows chains that start at the loop's own phis, and `ready` all chains.
  void track_chains(const Instruction &instruction, const Loop *loop, Body &body) {
    Chain chain;
    if (isa<PHINode>(instruction) && loop && instruction.getParent() == loop->getHeader()) {
      chain.carried = 0;
    } else {
      for (const Value *operand : instruction.operands()) {
        const auto *source = dyn_cast<Instruction>(operand);
        if (!source || loops_.getLoopFor(source->getParent()) != loop) continue;
        const Chain before = chains_.lookup(source);
        chain = {std::max(chain.ready, before.ready), std::max(chain.carried, before.carried)};
        // A counter's chain does not wait for what it addresses.
        if (isa<LoadInst>(instruction) && !is_wide(source) && before.carried < 4) chain.carried = Chain().carried;
      }
      chain = {chain.ready + latency(instruction), chain.carried + latency(instruction)};
    }
    chains_[&instruction] = chain;
    body.longest_chain = std::max(body.longest_chain, chain.ready);
    if (loop && any_of(instruction.users(), [&](const User *user) {
          return isa<PHINode>(user) && cast<PHINode>(user)->getParent() == loop->getHeader();
        }))
      body.recurrence = std::max(body.recurrence, chain.carried);
  }

  void visit(BasicBlock &block) {
    const Loop *loop = loops_.getLoopFor(&block);
    const double likelihood = likelihood_[&block] = find_likelihood(block);
    const double weight = loops_.isLoopHeader(&block) ? 1 : likelihood;
    Body &body = bodies_[loop];
    const bool merges = !is_scalar() && shapes_.plan().merges_lanes(shapes_.order().index(&block));
    double busy = branch_cost(block);
    if (!is_scalar())
      for (const auto &[anchor, group] : group_accesses(block, shapes_)) {
        const bool streams = loop && is_stream(*anchor, *loop);
        if (streams) body.streams.insert(anchor->getMetadata(LLVMContext::MD_tbaa));
        // peel_common_trips() will make short vectors of them.
        busy += group_cost(group) * (streams && group.kind == AccessGroup::Scattered ? 0.4 : 1);
      }
    for (const Instruction &instruction : block) {
      const bool is_grouped =
          !is_scalar() && is_plain_access(instruction) && !shapes_.is_uniform(getLoadStorePointerOperand(&instruction));
      const bool varies = instruction.getType()->isVoidTy()
                              ? !is_plain_access(instruction) && !instruction.isTerminator() &&
                                    any_of(instruction.operands(), [&](const Value *value) { return is_wide(value); })
                              : is_wide(&instruction);
      const double count = is_scalar()                                   ? 1
                           : instruction.getType()->isVoidTy() && varies ? layout_.parts()
                                                                         : copies(shapes_.shape(&instruction));
      if (merges && isa<PHINode>(instruction)) busy += count * vector_operation;
      if (!is_grouped && !instruction.isTerminator())
        busy += count * (varies ? wide_cost(instruction) : narrow_cost(instruction));
      if (weight < 0.01) continue;
      body.instructions += is_free(instruction) ? 0 : count;
      track_registers(instruction, body);
      track_chains(instruction, loop, body);
    }
    body.busy += weight * busy;
  }

  struct Chain {
    double ready = 0;
    double carried = -1e9;
  };

  const ShapeAnalysis &shapes_;
  const Target &target_;
  const Layout &layout_;
  const LoopInfo &loops_;
  MapVector<const Loop *, Body> bodies_;
  DenseMap<const BasicBlock *, double> likelihood_;
  DenseMap<const Value *, const Instruction *> last_use_;
  DenseMap<const Instruction *, double> released_;
  DenseMap<const Instruction *, Chain> chains_;
};

} // namespace

double vector_cost(const ShapeAnalysis &shapes) { return Estimate(shapes).per_work_item(); }
double scalar_cost(const ShapeAnalysis &group) { return Estimate(group).per_work_item(); }

} // namespace runnel::simd
