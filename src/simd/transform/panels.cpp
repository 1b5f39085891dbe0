#include "simd/transform/panels.h"

#include "ir/trip_counts.h"
#include "simd/analysis/access_groups.h"
#include "simd/analysis/loop_steps.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"
#include "simd/memory_class.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Shorter walks stay in the caches as they are, and fewer tiles do not repay the copy.
constexpr unsigned fewest_trips = 256, fewest_tiles = 8;
constexpr int64_t far_bytes = 2048;
constexpr uint64_t most_bytes = 1 << 20;

struct Walks {
  const Loop *loop;
  unsigned trips;
  SmallVector<LoadInst *> loads;
};

uint64_t size_of(const LoadInst &load) { return load.getDataLayout().getTypeStoreSize(load.getType()); }

bool is_shared_by_rows(const LoadInst &load, const ShapeAnalysis &tile) {
  const Shape address = tile.shape(load.getPointerOperand());
  return is_plain_access(load) && !load.isVolatile() && isPowerOf2_64(size_of(load)) &&
         !tile.is_masked(load.getParent()) && address.is_strided() && !address.by_row &&
         address.stride == static_cast<int64_t>(size_of(load)) &&
         none_of(instructions(*load.getFunction()),
                 [&](const Instruction &other) { return other.mayWriteToMemory() && may_overlap(load, other); });
}

SmallVector<Walks> find_walks(const ShapeAnalysis &tile, ir::TripCounts &trips) {
  SmallVector<Walks> found;
  uint64_t bytes = 0;
  for (const Loop *loop : trips.loops) {
    Walks walks{loop, trips.evolution.getSmallConstantTripCount(loop)};
    if (walks.trips < fewest_trips || !loop->getExitingBlock() ||
        is_rarely_reached(*loop->getHeader(), trips.dominators))
      continue;
    LoopSteps steps(*loop, trips.loops);
    for (Instruction &instruction : *loop->getHeader()) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || std::abs(steps.of(load->getPointerOperand()).value_or(0)) < far_bytes ||
          !is_shared_by_rows(*load, tile))
        continue;
      bytes += size_of(*load) * walks.trips * tile.layout().row_length();
      if (bytes <= most_bytes) walks.loads.push_back(load);
    }
    if (!walks.loads.empty()) found.push_back(std::move(walks));
  }
  return found;
}

class Panels {
public:
  Panels(const Layout &layout, PrivateSpace &space, Function &region)
      : layout_(layout), space_(space), region_(region), builder_(region.getContext()),
        start_(IRBuilder<>(&region.getEntryBlock().front()).CreateIntrinsic(Intrinsic::donothing, {})) {}

  void keep(const Walks &walks) {
    BasicBlock *before = walks.loop->getLoopPreheader();
    const Shared flag = allocate(1);
    builder_.SetInsertPoint(before->getTerminator());
    Value *is_filled = builder_.CreateIsNotNull(flag.tag(builder_.CreateLoad(builder_.getInt8Ty(), flag.address)));
    flag.tag(builder_.CreateStore(builder_.getInt8(1), flag.address));
    flags_.push_back(flag);

    PHINode *trip = ir::count_trips(*walks.loop, builder_.getInt64Ty());
    for (LoadInst *load : walks.loads) copies_.push_back({load, trip, is_filled, walks.trips});
  }

  /// This changes the blocks, and so comes after all loops have been looked at.
  void finish() {
    for (const Copy &copy : copies_) read_through_panel(copy);
    const BasicBlock::iterator start = start_->getIterator();
    builder_.SetInsertPoint(start);
    Value *is_top = builder_.CreateIsNull(param(region_, id_param(layout_.row_dimension)));
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(is_top, start, false));
    for (const Shared &flag : flags_) flag.tag(builder_.CreateStore(builder_.getInt8(0), flag.address));
    start_->eraseFromParent();
  }

private:
  /// Memory that lasts from one tile to the next.
  struct Shared {
    Value *address;
    MDNode *memory_class;

    Instruction *tag(Instruction *access) const { return set_memory_class(*access, memory_class), access; }
  };
  struct Copy {
    LoadInst *load;
    Value *trip, *is_filled;
    unsigned trips;
  };

  Shared allocate(uint64_t bytes) {
    const uint64_t lanes = space_.tile_capacity();
    const PrivateObject object = space_.allocate(builder_.getContext(), divideCeil(bytes, lanes), Align(32), 4, false);
    IRBuilder<> builder(start_);
    return {builder.CreatePtrAdd(param(region_, Param::TileMemory), builder.getInt64(object.offset * lanes)),
            object.memory_class};
  }

  void read_through_panel(const Copy &copy) {
    LoadInst &load = *copy.load;
    const uint64_t width = layout_.row_length();
    const Shared panel = allocate(size_of(load) * copy.trips * width);
    builder_.SetInsertPoint(&load);
    Value *column = builder_.CreateAnd(param(region_, id_param(layout_.column_dimension)), width - 1);
    Value *row = builder_.CreateInBoundsGEP(ArrayType::get(load.getType(), width), panel.address, copy.trip);
    Value *place = builder_.CreateInBoundsGEP(load.getType(), row, builder_.CreateZExt(column, builder_.getInt64Ty()));

    Instruction *kept = nullptr, *first = nullptr;
    SplitBlockAndInsertIfThenElse(copy.is_filled, load.getIterator(), &kept, &first);
    builder_.SetInsertPoint(&load);
    PHINode *value = builder_.CreatePHI(load.getType(), 2);
    load.replaceAllUsesWith(value);
    load.moveBefore(first->getIterator());
    builder_.SetInsertPoint(first);
    panel.tag(builder_.CreateAlignedStore(&load, place, Align(1)));
    value->addIncoming(&load, first->getParent());
    builder_.SetInsertPoint(kept);
    value->addIncoming(panel.tag(builder_.CreateAlignedLoad(load.getType(), place, Align(1))), kept->getParent());
  }

  const Layout &layout_;
  PrivateSpace &space_;
  Function &region_;
  IRBuilder<> builder_;
  Instruction *start_; ///< Marks the place after the shared addresses.
  SmallVector<Shared> flags_;
  SmallVector<Copy> copies_;
};

} // namespace

bool keep_panels(const ShapeAnalysis &tile, PrivateSpace &space) {
  const Layout &layout = tile.layout();
  const uint64_t height = tile.options().local_size[layout.row_dimension];
  if (layout.rows == 1 || tile.order().loops().empty() || (height && height < uint64_t{fewest_tiles} * layout.rows))
    return false;
  Function &region = *tile.order()[0]->getParent();
  ir::TripCounts trips(region);
  const SmallVector<Walks> found = find_walks(tile, trips);
  if (found.empty()) return false;
  Panels panels(layout, space, region);
  for (const Walks &walks : found) panels.keep(walks);
  panels.finish();
  return true;
}

} // namespace runnel::simd
