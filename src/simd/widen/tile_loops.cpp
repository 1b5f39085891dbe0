#include "simd/widen/tile_loops.h"

#include "simd/analysis/layout_choice.h"
#include "simd/analysis/listed_offsets.h"
#include "simd/counted_loop.h"
#include "simd/item_function.h"
#include "simd/widen/collectives.h"
#include "simd/widen/division.h"
#include "simd/widen/linearise.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace runnel::simd {
namespace {

using Ids = std::array<Value *, 3>;

class TileLoops {
public:
  TileLoops(IRBuilder<> &builder, const BlockOrder &region, Function *edges, const Layout &layout,
            const Options &options, ArrayRef<Value *> arguments, Fixups &fixups)
      : builder_(builder), order_(region), region_(*region[0]->getParent()), edges_(edges), layout_(layout),
        options_(options), arguments_(arguments), fixups_(fixups), is_unrolled_(has_listed_offsets(region_)) {
    argument(Param::TileLanes) = builder.getInt32(layout.width());
  }

  void emit() {
    if (layout_.is_scalar()) lower_collectives_to_scalar(region_);
    Value *zero = builder_.getInt32(0);
    const auto items = [&] { return builder_.CreateMul(size(0), builder_.CreateMul(size(1), size(2))); };
    if (options_.refills) {
      ids_.fill(zero);
      return emit_tile(zero, is_ragged(layout_, options_) ? items() : nullptr);
    }
    if (layout_.column_dimension == Layout::linear) return emit_row(zero, items());
    const unsigned outer = 3 - layout_.column_dimension - layout_.row_dimension, step = layout_.row_length();
    Value *length = size(layout_.column_dimension);
    repeat(zero, size(outer), 1, "plane", [&](Value *plane) {
      ids_[outer] = plane;
      if (!layout_.runs_down) return emit_columns(zero, length);
      repeat(zero, length, step, "panel", [&](Value *first) {
        emit_columns(first, builder_.CreateBinaryIntrinsic(Intrinsic::umin, plus(first, step), length));
      });
    });
  }

private:
  Value *&argument(Param which) { return arguments_[static_cast<unsigned>(which)]; }
  Value *size(unsigned dimension) { return argument(size_param(dimension)); }

  void repeat(Value *first, Value *end, unsigned step, const Twine &name, function_ref<void(Value *)> body) {
    if (!is_unrolled_) return emit_counted_loop(builder_, first, end, step, name, body);
    for (uint64_t id = cast<ConstantInt>(first)->getZExtValue(); id < cast<ConstantInt>(end)->getZExtValue();
         id += step)
      body(builder_.getInt32(id));
  }

  /// Those from `first` up to `end`, in all rows.
  void emit_columns(Value *first, Value *end) {
    Value *zero = builder_.getInt32(0), *height = size(layout_.row_dimension);
    if (options_.multiple(layout_.row_dimension) % layout_.rows == 0) return emit_rows(zero, height, first, end);
    Value *whole = builder_.CreateAnd(height, -layout_.rows);
    emit_rows(zero, whole, first, end);
    Layout one_row = layout_;
    one_row.rows = 1;
    TileLoops rest(builder_, order_, edges_, one_row, options_, arguments_, fixups_);
    rest.ids_ = ids_;
    rest.emit_rows(whole, height, first, end);
  }

  void emit_rows(Value *top, Value *bottom, Value *first, Value *end) {
    repeat(top, bottom, layout_.rows, "row", [&](Value *row) {
      ids_[layout_.row_dimension] = row;
      emit_row(first, end);
    });
  }

  /// Whole tiles get code of their own where that is worth the compile time; otherwise one masked form does for all.
  void emit_row(Value *first, Value *end) {
    const unsigned step = layout_.row_length();
    if (edges_) return repeat(first, end, step, "column", [&](Value *column) { emit_tile_or_edge(column, end); });
    const bool ragged = is_ragged(layout_, options_);
    Value *whole = first;
    if (!ragged || (options_.thorough && !is_edge_)) {
      whole = ragged ? builder_.CreateAnd(end, -step) : end;
      repeat(first, whole, step, "column", [&](Value *column) { emit_tile(column, nullptr); });
    }
    if (ragged) repeat(whole, end, step, "edge", [&](Value *column) { emit_tile(column, end); });
  }

  Value *linear_id(const Ids &ids) {
    const auto scale_and_add = [&](Value *high, Value *radix, Value *low) {
      return builder_.CreateAdd(builder_.CreateMul(high, radix, "", true, true), low, "", true, true);
    };
    return scale_and_add(scale_and_add(ids[2], size(1), ids[1]), size(0), ids[0]);
  }

  void emit_scalar(Function &region, Value *column, Value *row) {
    Ids ids = ids_;
    ids[layout_.column_dimension] = column;
    ids[layout_.row_dimension] = row;
    SmallVector<Value *> arguments(arguments_);
    const auto set = [&](Param which, Value *value) { arguments[static_cast<unsigned>(which)] = value; };
    for (unsigned dimension = 0; dimension < 3; ++dimension) set(id_param(dimension), ids[dimension]);
    set(Param::Linear, linear_id(ids));
    set(Param::TileSlot, builder_.getInt32(0));
    set(Param::TileLanes, builder_.getInt32(1));
    fixups_.calls.push_back(builder_.CreateCall(&region, arguments));
  }

  void emit_tile_or_edge(Value *column, Value *length) {
    Function *function = builder_.GetInsertBlock()->getParent();
    const auto new_block = [&](StringRef name) { return BasicBlock::Create(builder_.getContext(), name, function); };
    BasicBlock *whole = new_block("whole"), *edge = new_block("edge"), *done = new_block("tile_or_edge_done");
    Value *end = plus(column, layout_.row_length());
    if (is_ragged(layout_, options_))
      builder_.CreateCondBr(builder_.CreateICmpULE(end, length), whole, edge,
                            MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    else
      builder_.CreateBr(whole);
    builder_.SetInsertPoint(whole);
    emit_tile(column, nullptr, edge);
    builder_.CreateBr(done);

    builder_.SetInsertPoint(edge);
    if (!pred_empty(edge)) emit_edge(column, builder_.CreateBinaryIntrinsic(Intrinsic::umin, end, length));
    builder_.CreateBr(done);
    builder_.SetInsertPoint(done);
  }

  /// First code runs it in scalars, and hot code one part at a time.
  void emit_edge(Value *first, Value *end) {
    unsigned lanes = options_.thorough ? layout_.lanes : 1;
    // Clamped indices are gathered there, which costs by the lane.
    if (any_of(instructions(region_), [](const Instruction &call) { return primitive_of(call) == Primitive::Stride; }))
      lanes = std::min(lanes, options_.target.word_lanes());
    const Layout part{layout_.column_dimension, layout_.row_dimension, lanes};
    const BlockOrder order(*edges_);
    TileLoops parts(builder_, order, nullptr, part, options_, arguments_, fixups_);
    parts.ids_ = ids_;
    parts.is_edge_ = true;
    if (layout_.column_dimension == Layout::linear) return parts.emit_row(first, end);
    Value *top = ids_[layout_.row_dimension];
    parts.emit_rows(top, plus(top, layout_.rows), first, end);
  }

  Value *plus(Value *id, unsigned distance) {
    return distance ? builder_.CreateAdd(id, ConstantInt::get(id->getType(), distance), "", true, true) : id;
  }

  void define_ids_from_linear(Tile &tile, Value *column) {
    tile.set(*param(region_, Param::Linear), 0, column);
    for (unsigned part = 0; part < layout_.parts(); ++part) {
      Value *rest = tile.vector(param(region_, Param::Linear), part);
      for (unsigned dimension = 0; dimension < 2; ++dimension) {
        Value *higher = isa<Constant>(size(dimension)) ? builder_.CreateUDiv(rest, tile.splat(size(dimension)))
                                                       : floating_quotient(tile, rest, size(dimension), true);
        tile.set(*param(region_, id_param(dimension)), part,
                 builder_.CreateSub(rest, builder_.CreateMul(higher, tile.splat(size(dimension)))));
        rest = higher;
      }
      tile.set(*param(region_, Param::Z), part, rest);
    }
  }

  void define_ids(Tile &tile, Value *column) {
    const auto ids_of = [&](unsigned part) {
      Ids ids = ids_;
      ids[layout_.column_dimension] = plus(column, layout_.column_of(part) * layout_.lanes);
      ids[layout_.row_dimension] = plus(ids[layout_.row_dimension], layout_.row_of(part));
      return ids;
    };
    for (unsigned dimension = 0; dimension < 3; ++dimension)
      tile.define(*param(region_, id_param(dimension)), [&](unsigned part) { return ids_of(part)[dimension]; });
    const Argument &linear = *param(region_, Param::Linear);
    tile.define(linear, [&](unsigned part) {
      Value *first = linear_id(ids_of(part));
      if (tile.shapes.shape(&linear).is_strided()) return first;
      Value *step = layout_.column_dimension == 1 ? size(0) : builder_.CreateMul(size(0), size(1));
      Value *steps = builder_.CreateMul(tile.splat(step), lane_steps(step->getType(), layout_.lanes, 1));
      return builder_.CreateAdd(tile.splat(first), steps);
    });
  }

  /// `length` is null if the tile lies wholly inside the group.
  void emit_tile(Value *column, Value *length, BasicBlock *edge = nullptr) {
    if (layout_.is_scalar()) return emit_scalar(region_, column, ids_[layout_.row_dimension]);
    const ShapeAnalysis shapes(order_, options_, layout_, length != nullptr);
    Tile tile(builder_, shapes, fixups_.helpers);
    tile.edge = edge;
    for (const Argument &parameter : region_.args()) tile.set(parameter, 0, arguments_[parameter.getArgNo()]);
    tile.define(*param(region_, Param::TileSlot),
                [&](unsigned part) { return builder_.getInt32(part * layout_.lanes); });
    const bool is_linear = layout_.column_dimension == Layout::linear;
    is_linear ? define_ids_from_linear(tile, column) : define_ids(tile, column);
    if (length) {
      const Argument *position = param(region_, is_linear ? Param::Linear : id_param(layout_.column_dimension));
      for (unsigned part = 0; part < layout_.parts(); ++part)
        tile.mask.push_back(builder_.CreateICmpSLT(tile.vector(position, part), tile.splat(length)));
    }
    append_range(fixups_.variables, linearise(tile));
  }

  IRBuilder<> &builder_;
  const BlockOrder &order_;
  Function &region_;
  Function *edges_;
  const Layout &layout_;
  const Options &options_;
  SmallVector<Value *> arguments_;
  Fixups &fixups_;
  bool is_unrolled_;     ///< Each tile has code of its own, in which its ids are constants.
  bool is_edge_ = false; ///< Too rare for whole tiles to have code of their own.
  Ids ids_{};
};

} // namespace

void emit_tile_loops(IRBuilder<> &builder, const BlockOrder &region, Function *edges, const Layout &layout,
                     const Options &options, ArrayRef<Value *> arguments, Fixups &fixups) {
  TileLoops(builder, region, edges, layout, options, arguments, fixups).emit();
}

} // namespace runnel::simd
