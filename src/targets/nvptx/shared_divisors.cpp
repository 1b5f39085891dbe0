#include "targets/nvptx/shared_divisors.h"

#include "ir/short_cuts.h"

#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;

namespace runnel::cuda {
namespace {

/// Within these, the reciprocal is normal and each remainder exact. An overflow gives a NaN, which fails too.
constexpr double least_divisor = 0x1p-40, greatest_divisor = 0x1p120, least_quotient = 0x1p-60;

bool is_rounded_division(const Instruction &step) {
  return step.getOpcode() == Instruction::FDiv && step.getType()->isFloatTy() && !step.hasApproxFunc() &&
         !step.hasAllowReciprocal() && !isa<Constant>(step.getOperand(1));
}

void share(const ir::Run &run) {
  SmallPtrSet<const Value *, 4> divisors;
  for (const Instruction *division : run) divisors.insert(division->getOperand(1));
  if (2 * divisors.size() > run.size()) return;

  IRBuilder<> builder(run.back());
  const auto real = [&](double number) { return ConstantFP::get(builder.getFloatTy(), number); };
  Value *is_usual = builder.getTrue();
  const auto require_size = [&](Value *value, CmpInst::Predicate relation, double bound) {
    Value *size = builder.CreateUnaryIntrinsic(Intrinsic::fabs, value);
    is_usual = builder.CreateAnd(builder.CreateFCmp(relation, size, real(bound)), is_usual);
  };
  // One step of Newton's method, from a guess at x / divisor.
  const auto refine = [&](Value *guess, Value *x, Value *divisor, Value *reciprocal) {
    return builder.CreateFMA(reciprocal, builder.CreateFMA(builder.CreateFNeg(divisor), guess, x), guess);
  };
  DenseMap<Value *, Value *> reciprocals, quotients;
  for (Instruction *division : run) {
    const auto input = [&](unsigned side) {
      return quotients.lookup_or(division->getOperand(side), division->getOperand(side));
    };
    Value *x = input(0), *divisor = input(1), *&reciprocal = reciprocals[divisor];
    if (!reciprocal) {
      Value *estimate = builder.CreateIntrinsic(Intrinsic::nvvm_rcp_approx_ftz_f, {divisor});
      reciprocal = refine(estimate, real(1), divisor, estimate);
      require_size(divisor, CmpInst::FCMP_OGT, least_divisor);
      require_size(divisor, CmpInst::FCMP_OLT, greatest_divisor);
    }
    Value *quotient = quotients[division] = refine(builder.CreateFMul(x, reciprocal), x, divisor, reciprocal);
    require_size(quotient, CmpInst::FCMP_OGT, least_quotient);
  }
  ir::add_short_cut(run, builder.CreateNot(is_usual),
                    [&](IRBuilder<> &, Instruction &division) { return quotients.at(&division); });
}

} // namespace

void share_divisors(Function &function) {
  // The dividends keep their registers until the test.
  constexpr size_t longest_run = 8;
  if (function.getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE())
    for_each(ir::find_runs(function, is_rounded_division, longest_run), share);
}

} // namespace runnel::cuda
