#include "ir/split_words.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::ir {
namespace {

/// A variable that takes `(word >> shift) & mask` into the next trip.
struct Piece {
  PHINode *variable;
  Value *word;
  unsigned shift;
  APInt mask; ///< As wide as the word.

  APInt bits() const { return mask << shift; }
};

std::optional<Piece> as_piece(PHINode &variable, const BasicBlock &latch) {
  using namespace PatternMatch;
  Value *const next = variable.getIncomingValueForBlock(&latch), *word = next;
  if (!variable.getType()->isIntegerTy()) return std::nullopt;
  const APInt *mask = nullptr, *shift = nullptr;
  if (Value *wider = nullptr; match(word, m_Trunc(m_Value(wider)))) word = wider;
  if (Value *unmasked = nullptr; match(word, m_And(m_Value(unmasked), m_APInt(mask)))) word = unmasked;
  if (Value *unshifted = nullptr; match(word, m_LShr(m_Value(unshifted), m_APInt(shift)))) word = unshifted;
  const unsigned width = word->getType()->getIntegerBitWidth(), own_width = variable.getType()->getIntegerBitWidth();
  if (word == next || (shift && shift->uge(width))) return std::nullopt;

  const unsigned lowest = shift ? shift->getZExtValue() : 0;
  Piece piece{&variable, word, lowest, APInt::getLowBitsSet(width, std::min(own_width, width - lowest))};
  if (mask) piece.mask &= *mask;
  const Value *first = variable.getIncomingValue(variable.getIncomingBlock(0) == &latch);
  const bool starts_within = MaskedValueIsZero(first, ~piece.mask.trunc(own_width), variable.getDataLayout());
  return starts_within ? std::optional(piece) : std::nullopt;
}

/// Whether they make up the word, with no bit twice.
bool are_whole(ArrayRef<Piece> pieces) {
  APInt seen = APInt::getZero(pieces[0].mask.getBitWidth());
  for (const Piece &piece : pieces) {
    if (seen.intersects(piece.bits())) return false;
    seen |= piece.bits();
  }
  return pieces.size() > 1 && seen.isAllOnes();
}

void join(ArrayRef<Piece> pieces, BasicBlock &latch) {
  PHINode &sample = *pieces[0].variable;
  BasicBlock *header = sample.getParent(), *before = sample.getIncomingBlock(sample.getIncomingBlock(0) == &latch);
  Type *type = pieces[0].word->getType();
  PHINode *whole = IRBuilder<>(&sample).CreatePHI(type, 2);
  IRBuilder<> outside(before->getTerminator()), inside(header, header->getFirstInsertionPt());
  Value *first = Constant::getNullValue(type);
  for (const Piece &piece : pieces) {
    // One that has no value yet must not spoil the others.
    Value *own = outside.CreateZExt(outside.CreateFreeze(piece.variable->getIncomingValueForBlock(before)), type);
    first = outside.CreateOr(outside.CreateShl(outside.CreateAnd(own, piece.mask), piece.shift), first);
  }
  whole->addIncoming(first, before);
  whole->addIncoming(pieces[0].word, &latch);
  for (const Piece &piece : pieces) {
    Value *bits = inside.CreateAnd(inside.CreateLShr(whole, piece.shift), piece.mask);
    piece.variable->replaceAllUsesWith(inside.CreateTrunc(bits, piece.variable->getType()));
    piece.variable->eraseFromParent();
  }
}

} // namespace

bool join_split_words(Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> back_edges;
  FindFunctionBackedges(function, back_edges);
  bool has_changed = false;
  for (const auto [from, to] : back_edges) {
    auto &latch = const_cast<BasicBlock &>(*from), &header = const_cast<BasicBlock &>(*to);
    if (!header.hasNPredecessors(2) || header.getUniquePredecessor()) continue;
    MapVector<Value *, SmallVector<Piece, 2>> words;
    for (PHINode &variable : header.phis())
      // A word that is itself such a variable may be gone by its turn.
      if (const std::optional<Piece> piece = as_piece(variable, latch); piece && !isa<PHINode>(piece->word))
        words[piece->word].push_back(*piece);
    for (const auto &[word, pieces] : words)
      if (are_whole(pieces)) {
        join(pieces, latch);
        has_changed = true;
      }
  }
  return has_changed;
}

} // namespace runnel::ir
