#include "simd/analysis/cost_model.h"

#include "ir/helpers.h"
#include "simd/analysis/array_walks.h"
#include "simd/analysis/operation_costs.h"
#include "simd/analysis/rare_edges.h"
#include "simd/memory_class.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ProfDataUtils.h>

#include <cmath>

using namespace llvm;

namespace runnel::simd {
namespace {

/// The straight-line code of one loop, without its inner loops.
struct Body {
  double busy = 0; ///< Cycles in which the processor issues its work.
  double in_helpers = 0;
  double instructions = 0;
  double longest_chain = 0;
  double recurrence = 0; ///< The longest chain from one iteration to the next.
  bool has_gathers = false;
  double live = 0, most_live = 0;
  SmallPtrSet<const MDNode *, 4> streams; ///< The classes of memory in which each lane walks along a page of its own.
  double carried = 0;                     ///< Registers' worth of values that pass from one iteration to the next.
  double carried_integers = 0;            ///< The same for the general registers, in scalar code.

  /// What a processor that looks so many instructions ahead cannot hide behind the next iteration.
  double latency(double window) const {
    return std::max(recurrence, longest_chain * instructions / (instructions + window));
  }

  /// Each is loaded and stored again in every iteration.
  double spilled_phis(const Target &target) const {
    return std::max(0.0, carried - target.vector_registers + target.costs.processor.temporaries) +
           std::max(0.0, carried_integers - target.costs.processor.integer_registers);
  }
};

bool is_push(const Instruction &access) {
  return isa<StoreInst>(access) && getLoadStoreAddressSpace(&access) == private_address_space;
}

/// For one part. The first call that is met stands for all.
using HelperCosts = DenseMap<const Function *, double>;

class Estimate : OperationCosts {
public:
  Estimate(const ShapeAnalysis &shapes, HelperCosts &helpers)
      : OperationCosts(shapes), loops_(shapes.order().loops()), helpers_(helpers) {}

  VectorCost per_work_item() {
    find_last_uses();
    for (BasicBlock *block : shapes_.order().blocks()) visit(*block);
    const Costs::Processor &processor = costs_.processor;
    const Costs::Stalls &stalls = costs_.stalls;
    VectorCost total;
    for (const auto &[loop, body] : bodies_) {
      const double spilled = std::max(0.0, body.most_live - target_.vector_registers * processor.usable_registers) /
                             std::max(body.most_live, 1.0);
      // The processor fetches ahead in only so many streams.
      const double unforeseen =
          std::max(1.0, static_cast<double>(body.streams.size() * layout_.width()) / processor.streams);
      const double busy =
          body.busy * (1 + processor.spill_slowdown * spilled) + body.spilled_phis(target_) + control_.trip_overhead;
      const double gain = is_scalar() && loop && maps_short_records(*loop, loops_) ? processor.loop_vectoriser_gain : 1;
      const auto cycles = [&](double latency) {
        return iterations(loop) * (std::sqrt(unforeseen) * std::max(busy, latency) / gain + body.in_helpers) /
               layout_.width();
      };
      const double stall = walks_long_rows_   ? stalls.stream_factor
                           : body.has_gathers ? stalls.gather_factor
                                              : stalls.factor;
      total.cycles += cycles(body.latency(processor.window));
      total.with_stalls += cycles(stall * body.latency(stalls.window));
    }
    return total;
  }

private:
  double call_cost(const CallInst &call, Function &helper) {
    if (!helpers_.contains(&helper)) {
      const BlockOrder order(helper);
      const Layout part{layout_.column_dimension, layout_.row_dimension, layout_.lanes};
      const ShapeAnalysis shapes(order, shapes_.options(), part, CallPattern::of(call, shapes_));
      const double cost = Estimate(shapes, helpers_).per_work_item().cycles * part.lanes;
      helpers_[&helper] = cost;
    }
    return helpers_[&helper] * layout_.parts() + narrow_cost(call);
  }

  double copies(Shape shape) const {
    return (shape.by_column ? layout_.columns : 1) * (shape.by_row ? layout_.rows : 1);
  }

  /// Nothing unless the branch has weights.
  static std::optional<double> share_of(const Instruction &branch, unsigned side) {
    SmallVector<uint32_t, 2> weights;
    if (!isa<BranchInst>(branch) || !extractBranchWeights(branch, weights)) return std::nullopt;
    return weights[side] / std::max(1.0, 1.0 * weights[0] + weights[1]);
  }

  double trips_of(const Loop &loop) const {
    const Instruction *test = loop.getExitingBlock() ? loop.getExitingBlock()->getTerminator() : nullptr;
    const double leaving = test ? share_of(*test, loop.contains(test->getSuccessor(0))).value_or(0) : 0;
    return 1 / std::max(leaving, 1 / control_.trips);
  }

  /// Lanes that have left a divergent loop idle until the slowest is done.
  double iterations(const Loop *loop) const {
    if (!loop) return 1;
    const bool diverges = !is_scalar() && shapes_.plan().mask_owner(shapes_.order().index(loop->getHeader())) ==
                                              shapes_.order().index(loop->getHeader());
    const double spread = searches_.contains(loop) ? control_.search_trips : control_.divergent_trips;
    return iterations(loop->getParentLoop()) * trips_of(*loop) * likelihood_.lookup(loop->getHeader()) *
           (diverges ? 1 + spread * std::log2(layout_.width()) : 1);
  }

  /// How often a block runs, for each iteration of its loop; for a header, how often the loop is entered.
  double find_likelihood(const BasicBlock &block) const {
    const BlockOrder &order = shapes_.order();
    if (block.isEntryBlock()) return 1;
    const BasicBlock *dominator = order[shapes_.plan().dominator(order.index(&block))];
    const double inherited = loops_.isLoopHeader(dominator) ? 1 : likelihood_.lookup(dominator);
    if (all_of(predecessors(&block), [&](const BasicBlock *from) { return is_rare_edge(*from, block); }))
      return inherited * control_.rare_likelihood;
    const auto *branch = dyn_cast<BranchInst>(dominator->getTerminator());
    if (block.getSinglePredecessor() != dominator || !branch || branch->isUnconditional()) return inherited;
    const unsigned side = branch->getSuccessor(1) == &block;
    const Loop *loop = loops_.getLoopFor(dominator);
    if (const std::optional<double> share = share_of(*branch, side))
      return inherited * (loop && loop->isLoopExiting(dominator) ? 1 : *share);
    const BasicBlock *other = branch->getSuccessor(1 - side);
    const bool other_side_leaves = loop && !loop->contains(other);
    if (other == order.blocks().back() || (other->size() == 1 && other->getSingleSuccessor() == order.blocks().back()))
      if (!needs_equal_data(branch->getCondition(), side == 0)) return inherited; // A guard, which most pass.
    if (!other_side_leaves && needs_equal_data(branch->getCondition(), side == 0))
      return inherited * control_.equality_likelihood;
    return inherited *
           (other_side_leaves || (!is_scalar() && shapes_.branch_diverges(dominator)) ? 1 : control_.side_likelihood);
  }

  bool is_in_long_row(const Instruction &access) const {
    const Shape shape = shapes_.shape(getLoadStorePointerOperand(&access));
    return getLoadStoreAddressSpace(&access) == global_address_space && shape.has_stride() &&
           std::abs(shape.stride) >= costs_.stalls.long_row;
  }

  /// Whether each lane walks along a long row that no other work-item reads.
  bool is_stream(const Instruction &access, const Loop &loop) const {
    const Value *address = getLoadStorePointerOperand(&access);
    const Shape shape = shapes_.shape(address);
    return shapes_.options().thorough && shapes_.options().local_size[1] == 1 && shape.has_stride() &&
           std::abs(shape.stride) >= costs_.processor.stream_bytes &&
           any_of(loop.getHeader()->phis(),
                  [&](const PHINode &counter) { return counts_with(address, counter, loop); });
  }

  double branch_cost(const BasicBlock &block) const {
    if (!shapes_.branch_diverges(&block)) return block.getSingleSuccessor() ? 0 : control_.predicted_branch;
    // Whichever work-item it is, the processor predicts that it does not take a rare edge.
    if (is_scalar() && any_of(successors(&block), [&](const BasicBlock *next) { return is_rare_edge(block, *next); }))
      return control_.predicted_branch;
    if (is_scalar()) return control_.divergent_branch;
    return control_.divergent_branch + control_.mask * layout_.parts() +
           control_.surplus_mask * std::max(0.0, layout_.parts() - control_.masks_held);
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
    const bool is_carried = isa<PHINode>(instruction) && loops_.isLoopHeader(instruction.getParent());
    body.carried_integers += is_scalar() && is_carried && !is_vector;
    if (!last || !is_vector || isa<GetElementPtrInst>(instruction) ||
        loops_.getLoopFor(last->getParent()) != loops_.getLoopFor(instruction.getParent()) ||
        (target_.mask_registers && instruction.getType()->isIntegerTy(1)))
      return;
    const double held = (is_wide(&instruction) || is_scalar() ? registers(instruction.getType()) : 1) *
                        copies(shapes_.shape(&instruction));
    if (is_carried) body.carried += held;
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
        if (isa<LoadInst>(instruction) && !is_wide(source) && before.carried < costs_.latencies.counter)
          chain.carried = Chain().carried;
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
        if (group.kind >= AccessGroup::Chunks && is_push(*anchor)) searches_.insert(loop);
        body.has_gathers |= group.kind >= AccessGroup::Chunks && weight >= control_.negligible;
        walks_long_rows_ |= loop && is_in_long_row(*anchor);
        const bool streams = loop && is_stream(*anchor, *loop);
        if (streams) body.streams.insert(anchor->getMetadata(LLVMContext::MD_tbaa));
        busy += group_cost(group) *
                (streams && group.kind == AccessGroup::Scattered ? costs_.memory.along_streams_factor : 1);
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
      if (merges && isa<PHINode>(instruction)) busy += count * costs_.operations.vector;
      if (Function *helper = ir::helper_called_by(instruction))
        body.in_helpers += weight * call_cost(cast<CallInst>(instruction), *helper);
      else if (!is_grouped && !instruction.isTerminator())
        busy += count * (varies ? wide_cost(instruction) : narrow_cost(instruction));
      if (weight < control_.negligible) continue;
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

  const Costs::Control &control_ = costs_.control;
  const LoopInfo &loops_;
  HelperCosts &helpers_;
  MapVector<const Loop *, Body> bodies_;
  SmallPtrSet<const Loop *, 4> searches_; ///< They keep a stack, whose depth differs between lanes.
  bool walks_long_rows_ = false;
  DenseMap<const BasicBlock *, double> likelihood_;
  DenseMap<const Value *, const Instruction *> last_use_;
  DenseMap<const Instruction *, double> released_;
  DenseMap<const Instruction *, Chain> chains_;
};

} // namespace

VectorCost vector_cost(const ShapeAnalysis &shapes) {
  HelperCosts helpers;
  return Estimate(shapes, helpers).per_work_item();
}

double scalar_cost(const ShapeAnalysis &group) { return vector_cost(group).cycles; }

} // namespace runnel::simd
