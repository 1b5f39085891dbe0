#include "simd/widen/piece_access.h"

#include "simd/analysis/small_objects.h"
#include "simd/widen/per_lane.h"
#include "simd/widen/shuffles.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Computes the first lane of a value that has a pattern, by the rules of LanePattern.
class FirstLane {
public:
  FirstLane(Tile &tile, unsigned part) : tile_(tile), builder_(tile.builder), part_(part), patterns_(tile.shapes) {}

  Value *of(const Value *value) {
    if (Value *known = known_.lookup(value)) return known;
    Value *first = compute(*value);
    return known_[value] = first;
  }

private:
  Value *compute(const Value &value) {
    if (tile_.shapes.shape(&value).is_strided()) return tile_.scalar(&value, part_);
    if (const LanePattern *pattern = patterns_.of(&value); pattern && pattern->is_constant())
      return ConstantInt::getSigned(value.getType(), pattern->offsets[0]);
    if (isa<Argument, PHINode>(value)) return builder_.CreateExtractElement(tile_.vector(&value, part_), uint64_t{0});
    const auto &step = cast<Instruction>(value);
    if (const auto *bitwise = dyn_cast<PossiblyDisjointInst>(&step); bitwise && bitwise->isDisjoint()) {
      Value *left = of(step.getOperand(0));
      return builder_.CreateAdd(left, of(step.getOperand(1)));
    }
    const auto operands =
        to_vector(map_range(step.operands(), [&](const Value *operand) { return input(step, operand); }));
    Instruction *copy = emit_copy(tile_, step, [&](const Use &use) { return operands[use.getOperandNo()]; });
    copy->dropPoisonGeneratingAnnotations();
    return copy;
  }

  Value *input(const Instruction &user, const Value *operand) {
    const auto *address = dyn_cast<GetElementPtrInst>(&user);
    if (address && tile_.shapes.options().small_objects && !tile_.shapes.shape(operand).is_flat())
      if (const Value *narrow = narrow_index(*address, operand))
        return builder_.CreateSExt(of(narrow), operand->getType());
    return of(operand);
  }

  Tile &tile_;
  IRBuilder<> &builder_;
  unsigned part_;
  LanePatterns patterns_;
  DenseMap<const Value *, Value *> known_;
};

/// A vector as long as each of `vectors`, with those elements of all of them laid end to end. -1 gives poison.
Value *pick(IRBuilder<> &builder, const Values &vectors, ArrayRef<int> sources) {
  const auto length = static_cast<int>(sources.size());
  Value *result = nullptr;
  SmallVector<int, 16> places(length, -1); // Of the elements that `result` has so far.
  for (const auto [index, vector] : enumerate(vectors)) {
    bool is_needed = false;
    for (const auto [place, source] : zip(places, sources))
      if (source >= 0 && static_cast<size_t>(source / length) == index) {
        place = source % length + (result ? length : 0);
        is_needed = true;
      }
    if (!is_needed) continue;
    if (!std::exchange(result, result ? builder.CreateShuffleVector(result, vector, places) : vector)) continue;
    for (auto [lane, place] : enumerate(places)) place = place < 0 ? -1 : static_cast<int>(lane);
  }
  return builder.CreateShuffleVector(result, places);
}

} // namespace

PieceAccess::PieceAccess(Tile &tile, const AccessGroup &group, unsigned part)
    : builder_(tile.builder), anchor_(group.anchor_access()), pieces_(group.pieces), lanes_(tile.layout.lanes),
      size_(anchor_.getDataLayout().getTypeStoreSize(getLoadStoreType(&anchor_))),
      first_(FirstLane(tile, part).of(getLoadStorePointerOperand(&anchor_))) {}

int64_t PieceAccess::bytes() const { return (pieces_.starts.back() + pieces_.length - pieces_.starts[0]) * size_; }

Value *PieceAccess::address_of(size_t piece) const {
  return builder_.CreatePtrAdd(first_, builder_.getInt64(pieces_.starts[piece] * size_));
}

Values PieceAccess::load(Type *element) const {
  Type *type = FixedVectorType::get(element, pieces_.length);
  Values vectors, fields;
  for (size_t first = 0; first < pieces_.starts.size(); first += lanes_ / pieces_.length) {
    Values pieces(lanes_ / pieces_.length, PoisonValue::get(type));
    for (size_t piece = first; piece < std::min(first + pieces.size(), pieces_.starts.size()); ++piece) {
      LoadInst *load = builder_.CreateAlignedLoad(type, address_of(piece), Align(1));
      load->copyMetadata(anchor_, {LLVMContext::MD_tbaa});
      pieces[piece - first] = builder_.CreateFreeze(load);
    }
    vectors.push_back(pieces.size() == 1 ? pieces[0] : concatenateVectors(builder_, pieces));
  }
  for (ArrayRef<int> rest = pieces_.sources; !rest.empty(); rest = rest.drop_front(lanes_))
    fields.push_back(rest[0] < 0 ? nullptr : pick(builder_, vectors, rest.take_front(lanes_)));
  return fields;
}

void PieceAccess::store(const Values &fields, Value *mask) const {
  const unsigned length = pieces_.length;
  SmallVector<int> owners(alignTo(pieces_.starts.size() * length, lanes_), -1);
  for (const auto [owner, place] : enumerate(pieces_.sources))
    if (place >= 0) owners[place] = static_cast<int>(owner);
  Value *const all = Constant::getAllOnesValue(FixedVectorType::get(builder_.getInt1Ty(), lanes_)), *vector = nullptr;
  for (size_t piece = 0; piece < pieces_.starts.size(); ++piece) {
    const size_t start = piece * length;
    if (start % lanes_ == 0) vector = pick(builder_, fields, ArrayRef(owners).slice(start, lanes_));
    Value *elements = permute(builder_, vector, nullptr, length, [&](unsigned at) { return start % lanes_ + at; });
    Value *on = permute(builder_, mask ? mask : all, Constant::getNullValue(all->getType()), length,
                        [&](unsigned at) { return owners[start + at] < 0 ? lanes_ : owners[start + at] % lanes_; });
    const bool is_whole = isa<Constant>(on) && cast<Constant>(on)->isAllOnesValue();
    Instruction *store =
        is_whole ? static_cast<Instruction *>(builder_.CreateAlignedStore(elements, address_of(piece), Align(1)))
                 : builder_.CreateMaskedStore(elements, address_of(piece), Align(1), on);
    store->copyMetadata(anchor_, {LLVMContext::MD_tbaa});
  }
}

} // namespace runnel::simd
