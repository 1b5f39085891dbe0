#include "simd/analysis/usual_outcomes.h"

#include "simd/item_function.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace runnel::simd {
namespace {

/// What one of a run of neighbouring work-items computes from its ids.
class Sample {
public:
  Sample(const Options &options, uint64_t place) : options_(options), place_(place) {}

  /// Null if it takes anything else.
  Constant *of(Value *value) {
    if (isa<Constant>(value)) return isa<ConstantInt, Function>(value) ? cast<Constant>(value) : nullptr;
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    Constant *result = isa<Argument>(value) ? of_parameter(*cast<Argument>(value)) : fold(*cast<Instruction>(value));
    return known_[value] = result;
  }

private:
  Constant *of_parameter(const Argument &parameter) const {
    const uint64_t width = options_.multiple(0), row = place_ / width;
    const uint64_t ids[] = {place_ % width, row % options_.multiple(1), row % options_.multiple(2),
                            place_ % (width * options_.multiple(1))};
    if (parameter.getArgNo() < std::size(ids)) return ConstantInt::get(parameter.getType(), ids[parameter.getArgNo()]);
    // Those with a narrow range place the group.
    const std::optional<ConstantRange> range = parameter.getRange();
    if (parameter.getArgNo() < fixed_param_count || !range || range->isSizeLargerThan(1 << 28)) return nullptr;
    const uint64_t count = (range->getUpper() - range->getLower()).getZExtValue();
    return ConstantInt::get(parameter.getType(), range->getLower() + (count * 3 / 8 + row) % count);
  }

  Constant *fold(Instruction &step) {
    if (isa<PHINode>(step) || !step.getType()->isIntegerTy() || step.mayReadFromMemory() ||
        !isSafeToSpeculativelyExecute(&step))
      return nullptr;
    SmallVector<Constant *, 3> operands;
    for (Value *operand : step.operands())
      if (!operands.emplace_back(of(operand))) return nullptr;
    return dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(&step, operands, step.getDataLayout()));
  }

  const Options &options_;
  uint64_t place_;
  DenseMap<const Value *, Constant *> known_;
};

bool decides_a_branch(const Value &flag, unsigned depth) {
  constexpr unsigned deepest = 6;
  return any_of(flag.users(), [&](const User *user) {
    return isa<BranchInst>(user) ||
           (depth < deepest && user->getType()->isIntegerTy(1) && decides_a_branch(*user, depth + 1));
  });
}

} // namespace

SmallVector<std::pair<ICmpInst *, bool>> usual_outcomes(const ShapeAnalysis &group) {
  // An edge that comes round more often than this would spoil most tiles.
  constexpr unsigned samples = 128, most_exceptions = 1;
  SmallVector<std::pair<ICmpInst *, unsigned>> tests; // With how often each has held.
  Sample first(group.options(), 0);
  for (BasicBlock *block : group.order().blocks())
    for (Instruction &test : *block)
      if (isa<ICmpInst>(test) && !group.is_uniform(&test) && first.of(&test))
        tests.emplace_back(cast<ICmpInst>(&test), 0);
  for (unsigned place = 0; place < samples && !tests.empty(); ++place) {
    Sample sample(group.options(), place);
    for (auto &[test, held] : tests) held += sample.of(test) && sample.of(test)->isOneValue();
    erase_if(tests, [&](const auto &test) { return std::min(test.second, place + 1 - test.second) > most_exceptions; });
  }
  if (none_of(make_first_range(tests), [](const ICmpInst *test) { return decides_a_branch(*test, 0); })) return {};
  return to_vector(
      map_range(tests, [](const auto &test) { return std::pair(test.first, test.second > most_exceptions); }));
}

} // namespace runnel::simd
