#include "simd/analysis/clamped_sums.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// Extends the terms of a sum whose ranges show that it does not wrap. LLVM does so only where it has flags.
struct Distributor : SCEVRewriteVisitor<Distributor> {
  using SCEVRewriteVisitor::SCEVRewriteVisitor;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM's visitors dispatch by name.
  const SCEV *visitZeroExtendExpr(const SCEVZeroExtendExpr *extension) { return distribute(*extension); }
  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *extension) { return distribute(*extension); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  const SCEV *distribute(const SCEVCastExpr &extension) const {
    const SCEV *narrow = extension.getOperand();
    if (!isa<SCEVAddExpr>(narrow)) return &extension;
    SmallVector<const SCEV *> terms;
    ConstantRange whole(APInt::getZero(128));
    for (const SCEV *term : narrow->operands()) {
      terms.push_back(SE.getSignExtendExpr(term, extension.getType()));
      whole = whole.add(SE.getSignedRange(term).signExtend(128));
    }
    const bool fits = whole.getMinSignedBits() <= SE.getTypeSizeInBits(narrow->getType()) &&
                      (isa<SCEVSignExtendExpr>(extension) || whole.isAllNonNegative());
    return fits ? SE.getAddExpr(terms) : &extension;
  }
};

class Splitter {
public:
  explicit Splitter(ScalarEvolution &evolution) : evolution_(evolution) {}

  ClampedSum split(const SCEV *sum, unsigned depth) {
    constexpr unsigned deepest = 5, most_splits = 64;
    sum = Distributor(evolution_).visit(sum);
    for (const SCEV *term : isa<SCEVAddExpr>(sum) ? sum->operands() : ArrayRef(sum)) {
      if (depth == deepest || splits_ >= most_splits) break;
      const auto *product = dyn_cast<SCEVMulExpr>(term);
      const bool is_negated = product && product->getNumOperands() == 2 && product->getOperand(0)->isAllOnesValue();
      const SCEV *choice = is_negated ? product->getOperand(1) : term;
      const auto around = [&] { return Around{evolution_.getMinusSCEV(sum, term), is_negated, depth + 1}; };
      if (const auto *limit = dyn_cast<SCEVMinMaxExpr>(choice)) return split_limit(*limit, around());
      if (const auto *leaf = dyn_cast<SCEVUnknown>(choice); leaf && isa<SelectInst>(leaf->getValue()))
        return split_select(*cast<SelectInst>(leaf->getValue()), around());
    }
    return leaf(sum);
  }

private:
  /// The sum that a choice is a term of.
  struct Around {
    const SCEV *rest;
    bool is_negated;
    unsigned depth;
  };

  const SCEV *term_for(const SCEV *side, const Around &around) const {
    return around.is_negated ? evolution_.getNegativeSCEV(side) : side;
  }
  ClampedSum with_side(const SCEV *side, const Around &around) {
    ++splits_;
    return split(evolution_.getAddExpr(around.rest, term_for(side, around)), around.depth);
  }

  static void include(ClampedSum &all, const ClampedSum &one) {
    all.least = std::min(all.least, one.least);
    all.greatest = std::max(all.greatest, one.greatest);
    all.sides.append(one.sides);
  }

  /// Two such numbers cannot wrap when they are added.
  bool is_modest(const SCEV *value) const {
    return evolution_.getSignedRange(value).getMinSignedBits() < evolution_.getTypeSizeInBits(value->getType());
  }

  ClampedSum split_limit(const SCEVMinMaxExpr &limit, const Around &around) {
    const bool is_maximum = isa<SCEVSMaxExpr, SCEVUMaxExpr>(limit);
    const bool cannot_wrap = is_modest(around.rest) && is_modest(term_for(&limit, around));
    ClampedSum all{INT64_MAX, INT64_MIN, {}};
    int64_t floor = INT64_MIN, ceiling = INT64_MAX;
    for (const SCEV *side : limit.operands()) {
      const ClampedSum one = with_side(side, around);
      include(all, one);
      const bool orders_as_signed =
          isa<SCEVSMinExpr, SCEVSMaxExpr>(limit) || evolution_.isKnownNonNegative(is_maximum ? &limit : side);
      if (!cannot_wrap || !is_modest(term_for(side, around)) || !orders_as_signed) continue;
      if (is_maximum != around.is_negated)
        floor = std::max(floor, one.least);
      else
        ceiling = std::min(ceiling, one.greatest);
    }
    return {std::max(all.least, floor), std::min(all.greatest, ceiling), all.sides};
  }

  ClampedSum split_select(SelectInst &select, const Around &around) {
    using namespace PatternMatch;
    CmpPredicate predicate;
    Value *tested = nullptr;
    const APInt *bound = nullptr;
    const bool is_test = match(select.getCondition(), m_ICmp(predicate, m_Value(tested), m_APInt(bound))) &&
                         bound->getBitWidth() <= select.getType()->getIntegerBitWidth();
    ClampedSum all{INT64_MAX, INT64_MIN, {}};
    for (const bool outcome : {true, false}) {
      if (is_test) {
        const ConstantRange holds = ConstantRange::makeExactICmpRegion(predicate, *bound);
        tests_.emplace_back(evolution_.getSCEV(tested), outcome ? holds : holds.inverse());
      }
      include(all, with_side(evolution_.getSCEV(outcome ? select.getTrueValue() : select.getFalseValue()), around));
      if (is_test) tests_.pop_back();
    }
    return all;
  }

  ClampedSum leaf(const SCEV *sum) const {
    ConstantRange range = evolution_.getSignedRange(sum);
    for (const auto &[narrow, allowed] : tests_) {
      const SCEV *tested = Distributor(evolution_).visit(evolution_.getNoopOrZeroExtend(narrow, sum->getType()));
      const ConstantRange values =
          allowed.intersectWith(evolution_.getSignedRange(narrow)).zextOrTrunc(range.getBitWidth());
      if (values.isEmptySet()) continue;
      if (const auto *rest = dyn_cast<SCEVConstant>(evolution_.getMinusSCEV(sum, tested)))
        range = ConstantRange(rest->getAPInt()).add(values);
      if (const auto *rest = dyn_cast<SCEVConstant>(evolution_.getAddExpr(sum, tested)))
        range = ConstantRange(rest->getAPInt()).sub(values);
    }
    return {range.getSignedMin().getSExtValue(), range.getSignedMax().getSExtValue(), {sum}};
  }

  ScalarEvolution &evolution_;
  unsigned splits_ = 0;
  SmallVector<std::pair<const SCEV *, ConstantRange>> tests_; ///< Of the selects whose sides are being taken.
};

} // namespace

ClampedSum ClampedSum::of(const SCEV *sum, ScalarEvolution &evolution) { return Splitter(evolution).split(sum, 0); }

} // namespace runnel::simd
