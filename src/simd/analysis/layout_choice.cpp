#include "simd/analysis/layout_choice.h"

#include "simd/analysis/column_walks.h"
#include "simd/analysis/cost_model.h"
#include "simd/analysis/rare_edges.h"
#include "simd/item_function.h"
#include "simd/item_helpers.h"
#include "simd/transform/barriers.h"
#include "support/invariant.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/xxhash.h>

#include <cmath>

using namespace llvm;

namespace runnel::simd {
namespace {

uint64_t known_length(const Layout &layout, const Options &options) {
  auto size = options.local_size;
  // A group of any size takes in the whole of a short row.
  constexpr uint64_t short_row = 256;
  for (const auto [extent, limit] : zip(size, options.local_limit))
    if (!extent && limit <= short_row) extent = limit;
  return layout.column_dimension == Layout::linear ? size[0] * size[1] * size[2] : size[layout.column_dimension];
}

/// So that half of its columns would always idle.
bool is_longer_than_rows(const Layout &tile, const Options &options) {
  const uint64_t length = known_length(tile, options);
  return length && tile.columns > 1 && tile.row_length() >= 2 * length;
}

/// What a layout's cycles leave out.
double overhead_factor(const Function &item, const Options &options, const Layout &layout) {
  const Costs::Biases &biases = options.target.costs.biases;
  double factor = options.cost_noise(xxh3_64bits(layout.describe()) + item.getInstructionCount());
  if (const uint64_t length = known_length(layout, options))
    factor *= static_cast<double>(alignTo(length, layout.row_length())) / length *
              (length < layout.lanes ? biases.short_row_factor : 1);
  else if (is_ragged(layout, options))
    factor *= 1 + layout.row_length() / biases.usual_row_length;
  if (options.busy_bytes * layout.width() > options.target.costs.processor.first_cache) factor *= layout.parts();
  factor *= 1 + biases.parts_doubled * std::log2(layout.parts());
  return factor * (layout.column_dimension == 0 ? 1 : biases.other_dimension_factor);
}

/// Cycles choose among layouts of one size. In hot code, stalls choose among the sizes.
class Contest {
public:
  struct Entry {
    Layout layout;
    double cycles, with_stalls;
  };

  Contest(const BlockOrder &order, const Options &options) : order_(order), options_(options) {}

  void enter(const Entry &entry) {
    Entry *rival = find_if(entries_, [&](const Entry &other) {
      return other.layout.lanes == entry.layout.lanes && other.layout.parts() == entry.layout.parts();
    });
    if (rival == entries_.end())
      entries_.push_back(entry);
    else if (entry.cycles < rival->cycles)
      *rival = entry;
  }

  void enter(const Layout &layout) {
    const uint64_t length = known_length(layout, options_);
    const bool has_whole_tiles = options_.thorough && (!length || length >= 2 * uint64_t{layout.row_length()});
    const VectorCost cost =
        vector_cost(ShapeAnalysis(order_, options_, layout, is_ragged(layout, options_) && !has_whole_tiles));
    const double factor = overhead_factor(*order_[0]->getParent(), options_, layout);
    enter(Entry{layout, cost.cycles * factor, cost.with_stalls * factor});
  }

  bool is_empty() const { return entries_.empty(); }

  const Entry &cheapest_entry() const {
    invariant(!entries_.empty(), "some layout suits every kernel");
    return *min_element(entries_, [](const Entry &a, const Entry &b) { return a.cycles < b.cycles; });
  }

  CostedLayout cheapest() const { return {cheapest_entry().layout, cheapest_entry().cycles}; }

  /// With the cost of the cheapest. `size` is that of one part's code.
  CostedLayout winner(double size) const {
    if (!options_.thorough) return cheapest();
    const auto rank = [&](const Entry &entry) {
      return entry.with_stalls * (1 + size * entry.layout.parts() / options_.target.costs.stalls.doubling_size);
    };
    return {min_element(entries_, [&](const Entry &a, const Entry &b) { return rank(a) < rank(b); })->layout,
            cheapest().cost};
  }

private:
  const BlockOrder &order_;
  const Options &options_;
  SmallVector<Entry> entries_;
};

/// The fewest bits, from 8 to 32, that hold the values of most of the arithmetic and of the loads in lanes.
unsigned usual_bits(const ShapeAnalysis &tile) {
  unsigned bytes = 0, shorts = 0, all = 0;
  for (const BasicBlock *block : tile.order().blocks()) {
    if (is_rarely_reached(*block, tile.order().dominators())) continue;
    for (const Instruction &value : *block) {
      const unsigned bits = value.getType()->getScalarSizeInBits();
      if (bits < 8 || !isa<BinaryOperator, LoadInst, CallInst, SelectInst>(value) || tile.shape(&value).has_stride())
        continue;
      bytes += bits == 8;
      shorts += bits <= 16;
      ++all;
    }
  }
  return bytes * 2 > all ? 8 : shorts * 2 > all ? 16 : 32;
}

Layout along(unsigned dimension, unsigned lanes, const Options &options) {
  Layout layout{dimension, dimension == 0 ? 1U : 0U, lanes};
  if (dimension == 0 && options.local_size[1] == 1) layout.row_dimension = 2;
  return layout;
}

SmallVector<Layout> single_parts(const Options &options, unsigned lanes) {
  const bool is_one_row = options.local_size[1] == 1 && options.local_size[2] == 1;
  const bool rows_fill_lanes = is_one_row || options.multiple(0) % lanes == 0;
  if (options.refills) return {along(Layout::linear, lanes, options)};
  if (options.sub_group_size) return {along(rows_fill_lanes ? 0 : Layout::linear, lanes, options)};
  SmallVector<Layout> layouts;
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const uint64_t size = options.local_size[dimension];
    if (size == 1 && (dimension != 0 || !is_one_row)) continue;
    layouts.push_back(along(dimension, lanes, options));
    if (size > 1 && size <= lanes / 2 && !options.forced_width)
      layouts.push_back(along(dimension, PowerOf2Ceil(size), options));
  }
  if (!rows_fill_lanes) layouts.push_back(along(Layout::linear, lanes, options));
  return layouts;
}

SmallVector<Layout> with_more_parts(const Layout &single, const Options &options, unsigned most_parts,
                                    unsigned most_columns) {
  SmallVector<Layout> layouts;
  const auto may_have = [&](unsigned rows) {
    if (single.column_dimension == Layout::linear) return rows == 1;
    const uint64_t height = options.local_size[single.row_dimension];
    if (const uint64_t limit = options.local_limit[single.row_dimension]; limit && limit < rows) return false;
    // The rows that are left over need code of their own.
    return options.multiple(single.row_dimension) % rows == 0 || (options.thorough && (!height || height > rows));
  };
  for (unsigned rows = 1; rows <= most_parts && may_have(rows); rows *= 2)
    for (unsigned columns = rows == 1 ? 2 : 1; columns * rows <= most_parts && columns <= most_columns; columns *= 2) {
      layouts.push_back(single);
      layouts.back().rows = rows;
      layouts.back().columns = columns;
    }
  return layouts;
}

} // namespace

CostedLayout choose_layout(const BlockOrder &order, const Options &options, unsigned widest, unsigned item_bytes) {
  unsigned lanes = options.sub_group_size ? options.sub_group_size
                                          : std::clamp(options.target.vector_bytes / item_bytes, 2U, widest);
  if (options.forced_width) lanes = std::min(lanes, options.forced_width);
  const SmallVector<Layout> parts_alone = single_parts(options, lanes);
  const auto follows_y = [](const Layout &layout) { return layout.column_dimension == 1; };
  // What a bundle gains is in the caches, of which the cost model knows little.
  const bool lies_across = options.is_bundle && any_of(parts_alone, follows_y) &&
                           !has_barriers(*order[0]->getParent()) && walks_columns(order, options, 1);
  Contest singles(order, options);
  for (const Layout &layout : parts_alone)
    if (!lies_across || follows_y(layout)) singles.enter(layout);
  const Layout single = singles.cheapest().layout;

  // Twice the usual columns hide a long chain's latency. What outlives a barrier has no room for their idle lanes.
  const unsigned usual_columns = options.target.costs.limits.columns;
  const unsigned most_columns = usual_columns << param(*order[0]->getParent(), Param::GroupMemory)->use_empty();
  if (options.forced_width) {
    const unsigned parts = std::min(options.forced_width, widest) / lanes;
    Contest forced(order, options);
    for (Layout layout : with_more_parts(single, options, parts, usual_columns))
      if (std::exchange(layout.columns, parts / layout.rows) == (layout.rows == 1 ? 2 : 1)) forced.enter(layout);
    return (forced.is_empty() ? singles : forced).cheapest();
  }
  const unsigned size = size_with_helpers(*order[0]->getParent());
  const unsigned budget = options.budget().tile_size;
  const unsigned most_parts =
      std::min({is_ragged(single, options) ? options.budget().ragged_parts : options.budget().parts,
                widest / single.lanes, budget / size});
  Contest tiles(order, options);
  tiles.enter(singles.cheapest_entry());
  SmallVector<Layout> larger = with_more_parts(single, options, most_parts, most_columns);
  for (const Layout &layout : larger)
    if (layout.columns <= usual_columns || options.layout_seed) tiles.enter(layout);
  erase_if(larger, [&](const Layout &tile) { return is_longer_than_rows(tile, options); });
  const auto with_room = [&](CostedLayout chosen) {
    chosen.layout.may_grow = any_of(larger, [&](const Layout &tile) { return tile.parts() > chosen.layout.parts(); });
    return chosen;
  };
  if (options.tries(Strategy::FewerParts) || options.tries(Strategy::MoreParts)) {
    const CostedLayout chosen = tiles.winner(size);
    const unsigned parts = options.tries(Strategy::FewerParts)
                               ? chosen.layout.parts() / 2
                               : chosen.layout.parts() * (options.tries(Strategy::MostParts) ? 4 : 2);
    if (parts <= 1) return {single, chosen.cost};
    Contest others(order, options);
    for (const Layout &layout : larger)
      if (layout.parts() == parts) others.enter(layout);
    return with_room({others.is_empty() ? chosen.layout : others.cheapest().layout, chosen.cost});
  }
  // Doubles fill a register with half as many lanes, bytes take more, and few lanes make few streams.
  if (options.sub_group_size || single.lanes != lanes || size >= budget || item_bytes != 4)
    return with_room(tiles.winner(size));
  const unsigned narrowing = 32 / usual_bits(ShapeAnalysis(order, options, single, false));
  for (const unsigned other : {lanes / 2, options.thorough ? lanes / 4 : 0, lanes * narrowing}) {
    Layout layout = single;
    layout.lanes = other;
    if (other < 2 || other == lanes || other > std::min(widest, 64U)) continue;
    tiles.enter(layout);
    if (other > lanes && options.thorough)
      for (const Layout &tile : with_more_parts(layout, options, most_parts / narrowing, 1)) tiles.enter(tile);
  }
  // So few lanes are for the sake of their addresses.
  return with_room(tiles.cheapest().layout.lanes <= lanes / 4 ? tiles.cheapest() : tiles.winner(size));
}

bool is_ragged(const Layout &layout, const Options &options) {
  const uint64_t multiple = layout.column_dimension == Layout::linear
                                ? options.multiple(0) * options.multiple(1) * options.multiple(2)
                                : options.multiple(layout.column_dimension);
  return multiple % layout.row_length() != 0;
}

} // namespace runnel::simd
