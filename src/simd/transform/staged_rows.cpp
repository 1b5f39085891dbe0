#include "simd/transform/staged_rows.h"

#include "simd/analysis/rare_edges.h"
#include "simd/analysis/row_walks.h"
#include "simd/counted_loop.h"
#include "simd/pages.h"
#include "simd/transform/canonical_form.h"
#include "simd/transform/prefetch.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace runnel::simd {
namespace {

struct Stage {
  RowWalk walk;
  Value *start = nullptr;
  AllocaInst *array = nullptr;
};

struct Plan {
  BasicBlock *header, *exiting, *latch;
  Value *later_trips; ///< How many follow the first.
  unsigned strip;     ///< Trips that one copy serves.
  SmallVector<Stage> stages;
  bool fetches_ahead = false;
};

enum class Direction : bool { In, Out };

class Stager {
public:
  explicit Stager(Plan &plan) : plan_(plan), builder_(&plan.header->front()) {}

  void run() {
    builder_.SetCurrentDebugLocation(plan_.exiting->getTerminator()->getDebugLoc());
    PHINode *trip = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    builder_.SetInsertPoint(plan_.header->getFirstInsertionPt());
    Value *next = builder_.CreateAdd(trip, number(1));
    for (BasicBlock *from : predecessors(plan_.header)) trip->addIncoming(from == plan_.latch ? next : number(0), from);
    place_ = builder_.CreateAnd(trip, plan_.strip - 1);
    first_trip_ = builder_.CreateSub(trip, place_);
    last_place_ = builder_.CreateBinaryIntrinsic(Intrinsic::umin, builder_.CreateSub(plan_.later_trips, first_trip_),
                                                 number(plan_.strip - 1));
    auto *starts_strip = cast<Instruction>(builder_.CreateIsNull(place_));
    Instruction *exit_test = plan_.exiting->getTerminator();
    for (Stage &stage : plan_.stages) allocate(stage);
    copy_if(*starts_strip, *starts_strip->getNextNode(), Direction::In);
    builder_.SetInsertPoint(exit_test);
    copy_if(*builder_.CreateICmpEQ(place_, last_place_), *exit_test, Direction::Out);
    for (const Stage &stage : plan_.stages) redirect(stage);
  }

private:
  Constant *number(int64_t value) { return ConstantInt::getSigned(builder_.getInt32Ty(), value); }
  Value *times(Value *value, int64_t factor) { return builder_.CreateMul(value, number(factor)); }
  Value *in_array(const Stage &stage, Value *offset) {
    return builder_.CreateInBoundsPtrAdd(stage.array, builder_.CreateZExt(offset, builder_.getInt64Ty(), "", true));
  }

  void allocate(Stage &stage) const {
    IRBuilder<> builder(&plan_.header->getParent()->getEntryBlock().front());
    const uint64_t bytes = (plan_.strip - 1) * std::abs(stage.walk.step) + stage.walk.reach.size();
    stage.array = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), alignTo(bytes, 8)));
    stage.array->setAlignment(Align(8));
  }

  void copy_if(Value &condition, Instruction &before, Direction direction) {
    Instruction *end =
        SplitBlockAndInsertIfThen(&condition, before.getIterator(), false,
                                  MDBuilder(before.getContext()).createBranchWeights(1, plan_.strip - 1));
    builder_.SetInsertPoint(end->getParent());
    end->removeFromParent();
    for (const Stage &stage : plan_.stages) direction == Direction::In ? copy_in(stage) : copy_out(stage);
    builder_.Insert(end);
  }

  Value *later_bytes(const Stage &stage) { return times(last_place_, std::abs(stage.walk.step)); }

  void copy_in(const Stage &stage) {
    const RowWalk &walk = stage.walk;
    // The processor follows too few streams to do so itself.
    if (plan_.fetches_ahead)
      emit_prefetch(builder_, in_row(stage, number(walk.step * plan_.strip * 2)),
                    walk.stored.is_empty() ? Intent::Read : Intent::Write);
    const auto is_behind_stores = [&](const RowWalk::Access &access) {
      return isa<StoreInst>(access.instruction) ||
             (walk.step > 0 ? access.bytes.end <= walk.stored.first : access.bytes.first >= walk.stored.end);
    };
    if (walk.stored.is_empty() || !all_of(walk.accesses, is_behind_stores))
      return copy(stage, Direction::In, number(0), builder_.CreateAdd(later_bytes(stage), number(walk.reach.size())));
    // The strip writes the rest before it reads it.
    const int64_t behind = walk.reach.size() - walk.stored.size();
    Value *first = walk.step > 0 ? number(0) : builder_.CreateAdd(later_bytes(stage), number(walk.stored.size()));
    for (int64_t done = 0; done < behind; done += element_bytes(walk))
      move(stage, Direction::In, builder_.CreateAdd(first, number(done)), element_bytes(walk));
  }

  void copy_out(const Stage &stage) {
    const RowWalk &walk = stage.walk;
    if (walk.stored.is_empty()) return;
    copy(stage, Direction::Out, number(walk.stored.first - walk.reach.first),
         builder_.CreateAdd(later_bytes(stage), number(walk.stored.size())));
  }

  static int64_t element_bytes(const RowWalk &walk) {
    return min_element(walk.accesses, [](const RowWalk::Access &a,
                                         const RowWalk::Access &b) { return a.bytes.size() < b.bytes.size(); })
        ->bytes.size();
  }

  /// In short vectors of four words, as far as they go.
  void copy(const Stage &stage, Direction direction, Value *first, Value *bytes) {
    const int64_t element = element_bytes(stage.walk), word = std::max<int64_t>(element, 4), piece = 4 * word;
    Value *pieces = builder_.CreateUDiv(bytes, number(piece));
    repeat(pieces, plan_.strip * std::abs(stage.walk.step) / piece,
           [&](Value *index) { move(stage, direction, builder_.CreateAdd(first, times(index, piece)), word, 4); });
    Value *rest = builder_.CreateAdd(first, times(pieces, piece));
    repeat(builder_.CreateUDiv(builder_.CreateURem(bytes, number(piece)), number(element)), 0,
           [&](Value *index) { move(stage, direction, builder_.CreateAdd(rest, times(index, element)), element); });
  }

  /// Tells the cost model how many trips are `usual`. The body adds no blocks.
  void repeat(Value *count, unsigned usual, function_ref<void(Value *)> body) {
    BasicBlock *before = builder_.GetInsertBlock(), *loop = nullptr;
    emit_counted_loop(builder_, number(0), count, 1, "staging", [&](Value *index) {
      loop = builder_.GetInsertBlock();
      body(index);
    });
    MDBuilder weights(builder_.getContext());
    before->getTerminator()->setMetadata(LLVMContext::MD_prof,
                                         usual ? weights.createBranchWeights(9, 1) : weights.createBranchWeights(1, 4));
    loop->getTerminator()->setMetadata(LLVMContext::MD_prof, weights.createBranchWeights(std::max(usual, 2U) - 1, 1));
  }

  /// `offset` is in the array, which starts with the strip's lowest byte.
  Value *in_row(const Stage &stage, Value *offset) {
    const RowWalk &walk = stage.walk;
    Value *lowest_trip = walk.step > 0 ? first_trip_ : builder_.CreateAdd(first_trip_, last_place_);
    Value *along =
        builder_.CreateAdd(builder_.CreateAdd(times(lowest_trip, walk.step), number(walk.reach.first)), offset);
    return builder_.CreatePtrAdd(walk.base,
                                 builder_.CreateSExt(builder_.CreateAdd(stage.start, along), builder_.getInt64Ty()));
  }

  void move(const Stage &stage, Direction direction, Value *offset, int64_t bytes, unsigned count = 1) {
    const RowWalk &walk = stage.walk;
    Value *row = in_row(stage, offset);
    Type *type = builder_.getIntNTy(8 * bytes);
    MDNode *memory_class = walk.accesses[0].instruction->getMetadata(LLVMContext::MD_tbaa);
    const bool is_in = direction == Direction::In;
    const auto address = [&](bool of_row, unsigned index) {
      return of_row ? builder_.CreateConstGEP1_64(type, row, index)
                    : in_array(stage, builder_.CreateAdd(offset, number(index * bytes)));
    };
    SmallVector<LoadInst *> loads;
    for (unsigned index = 0; index < count; ++index)
      loads.push_back(builder_.CreateAlignedLoad(type, address(is_in, index), Align(1)));
    for (const auto [index, load] : enumerate(loads)) {
      StoreInst *store = builder_.CreateAlignedStore(load, address(!is_in, index), Align(1));
      (is_in ? static_cast<Instruction *>(load) : store)->setMetadata(LLVMContext::MD_tbaa, memory_class);
    }
  }

  void redirect(const Stage &stage) {
    const RowWalk &walk = stage.walk;
    for (const auto &[access, bytes] : walk.accesses) {
      builder_.SetInsertPoint(access);
      Value *place = walk.step > 0 ? place_ : builder_.CreateSub(last_place_, place_);
      access->setOperand(isa<StoreInst>(access),
                         in_array(stage, builder_.CreateAdd(times(place, std::abs(walk.step)),
                                                            number(bytes.first - walk.reach.first))));
      access->dropUnknownNonDebugMetadata();
    }
  }

  Plan &plan_;
  IRBuilder<> builder_;
  Value *place_ = nullptr, *first_trip_ = nullptr, *last_place_ = nullptr; ///< In and of the running strip.
};

Layout likely_layout(const Options &options) {
  const auto &size = options.local_size;
  if (size[0] == 1) return {1, 2, 4};
  return {.lanes = 4, .rows = size[1] == 1 ? 1U : 2U};
}

std::optional<Plan> plan_for(const Loop &loop, const ShapeAnalysis &tile, ir::TripCounts &trips, SCEVExpander &expander,
                             size_t room) {
  constexpr unsigned fewest_trips = 24;
  BasicBlock *exiting = loop.getExitingBlock(), *latch = loop.getLoopLatch();
  if (!exiting || latch->getSinglePredecessor() != exiting ||
      any_of(*latch, std::mem_fn(&Instruction::mayReadOrWriteMemory)) || tile.branch_diverges(exiting) ||
      is_rarely_reached(*loop.getHeader(), trips.dominators))
    return std::nullopt;
  const SCEV *later = trips.evolution.getBackedgeTakenCount(&loop);
  const unsigned most_trips = trips.evolution.getSmallConstantMaxTripCount(&loop);
  Instruction *before = loop.getLoopPreheader()->getTerminator();
  if (isa<SCEVCouldNotCompute>(later) || (most_trips && most_trips < fewest_trips && !tile.options().layout_seed) ||
      !expander.isSafeToExpandAt(later, before))
    return std::nullopt;
  Plan plan{loop.getHeader(), exiting, latch, nullptr, 8};
  for (RowWalk &walk : find_row_walks(loop, tile, trips)) {
    if (plan.stages.size() == room || !expander.isSafeToExpandAt(walk.start, before)) continue;
    plan.strip = std::max<unsigned>(plan.strip, std::bit_floor<uint64_t>(line_bytes / std::abs(walk.step)));
    Value *start = expander.expandCodeFor(walk.start, nullptr, before);
    plan.stages.push_back({std::move(walk), start});
  }
  if (plan.stages.empty()) return std::nullopt;
  constexpr double cached_bytes = 24 << 20;
  double bytes = 0;
  for (const Stage &stage : plan.stages) bytes += 1.0 * most_trips * std::abs(stage.walk.step);
  for (const uint64_t items : tile.options().local_limit) bytes *= items;
  plan.fetches_ahead = bytes > cached_bytes;
  if (tile.options().layout_seed) plan.strip = 4 << tile.options().layout_seed % 3;
  // A walk through a small object takes fewer trips than 32 bits can count.
  plan.later_trips = expander.expandCodeFor(
      trips.evolution.getTruncateOrZeroExtend(later, Type::getInt32Ty(before->getContext())), nullptr, before);
  return plan;
}

} // namespace

bool stage_rows(Function &item, const Options &options, ir::PassRunner &passes) {
  if (!options.small_objects || options.refills || options.sub_group_size) return false;
  make_canonical(item, passes);
  SmallVector<Plan> plans;
  {
    const BlockOrder order(item);
    if (order.loops().empty()) return false;
    const ShapeAnalysis tile(order, options, likely_layout(options), false);
    ir::TripCounts trips(item);
    SCEVExpander expander(trips.evolution, "row");
    size_t room = 16; // For walks, each of which adds two loops of shuffles.
    SmallPtrSet<const Loop *, 4> around_staged;
    const auto outer_first = trips.loops.getLoopsInPreorder();
    for (const Loop *loop : reverse(outer_first)) {
      std::optional<Plan> plan =
          around_staged.contains(loop) ? std::nullopt : plan_for(*loop, tile, trips, expander, room);
      if (!plan) continue;
      room -= plan->stages.size();
      plans.push_back(std::move(*plan));
      while ((loop = loop->getParentLoop())) around_staged.insert(loop);
    }
  }
  for (Plan &plan : plans) Stager(plan).run();
  if (!plans.empty()) passes.run(item, "early-cse,combine,simplifycfg,adce");
  return !plans.empty();
}

} // namespace runnel::simd
