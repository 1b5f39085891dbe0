#include "simd/analysis/pieces.h"

#include "simd/analysis/access_groups.h"

#include <llvm/IR/Instructions.h>

#include <set>

using namespace llvm;

namespace runnel::simd {
namespace {

/// By member and lane, as in Pieces::sources.
using Elements = SmallVector<std::optional<int64_t>, 16>;

Pieces cover(const Elements &elements, const std::set<int64_t> &distinct, unsigned length, bool is_store) {
  Pieces pieces{length};
  for (const int64_t element : distinct)
    if (pieces.starts.empty() || element >= pieces.starts.back() + length)
      pieces.starts.push_back(is_store ? element : std::min(element, *distinct.rbegin() + 1 - length));
  for (const std::optional<int64_t> element : elements) {
    const int64_t *start = element ? upper_bound(pieces.starts, *element) - 1 : nullptr;
    pieces.sources.push_back(start ? static_cast<int>((start - pieces.starts.begin()) * length + *element - *start)
                                   : -1);
  }
  return pieces;
}

/// Each further vector that a member's lanes lie in takes another shuffle.
unsigned count_shuffles(const Pieces &pieces, unsigned lanes) {
  unsigned shuffles = 0;
  for (ArrayRef<int> rest = pieces.sources; !rest.empty(); rest = rest.drop_front(lanes)) {
    if (rest[0] < 0) continue;
    SmallDenseSet<int> vectors;
    for (const int source : rest.take_front(lanes)) vectors.insert(source / static_cast<int>(lanes));
    shuffles += std::max(vectors.size() - 1, 1U);
  }
  return shuffles;
}

} // namespace

std::optional<Pieces> Pieces::of(const AccessGroup &group, const LanePattern &address, const ShapeAnalysis &shapes) {
  const Instruction &access = group.anchor_access();
  const Target &target = shapes.options().target;
  const unsigned lanes = shapes.layout().lanes;
  const auto size = static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
  Elements elements;
  std::set<int64_t> distinct;
  for (const auto [index, member] : enumerate(group.members))
    for (const int64_t offset : address.offsets) {
      const int64_t bytes = offset - address.offsets[0];
      if (bytes % size != 0) return std::nullopt;
      const int64_t element = bytes / size + static_cast<int64_t>(index) - group.anchor;
      elements.push_back(member ? std::optional(element) : std::nullopt);
      if (member) distinct.insert(element);
    }
  const bool is_store = isa<StoreInst>(access);
  if (is_store && distinct.size() != size_t{group.member_count()} * lanes) return std::nullopt;

  const double registers = std::max(1.0, 1.0 * lanes * size / target.vector_bytes);
  const double shuffle = target.costs.operations.shuffle * registers * registers * (target.mask_registers ? 1 : 2);
  const int64_t longest =
      std::min({int64_t{lanes}, target.vector_bytes / size, *distinct.rbegin() + 1 - *distinct.begin()});
  std::optional<Pieces> best;
  for (unsigned length = 1; length <= longest; length *= 2) {
    Pieces pieces = cover(elements, distinct, length, is_store);
    const size_t count = pieces.starts.size();
    const bool has_gaps = is_store && count * length != distinct.size();
    if (count * 2 > lanes || (has_gaps && !target.mask_registers)) continue;
    pieces.cost = static_cast<double>(count) * target.costs.memory.vector * (has_gaps ? 2 : 1) +
                  count_shuffles(pieces, lanes) * shuffle;
    if (!best || pieces.cost < best->cost) best = std::move(pieces);
  }
  return best;
}

} // namespace runnel::simd
