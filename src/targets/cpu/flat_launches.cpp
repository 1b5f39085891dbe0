#include "targets/cpu/flat_launches.h"

#include "ir/spir.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace runnel::cpu {
namespace {

constexpr const char *fold_divisors = "sccp,instsimplify";

SmallVector<CallInst *> queries_of(Function &item, std::string_view name) {
  SmallVector<CallInst *> calls;
  for (Instruction &step : instructions(item))
    if (auto *call = dyn_cast<CallInst>(&step); call &&
                                                spir::source_spelling(call->getCalledOperand()->getName()) == name &&
                                                call->arg_size() == 1 && call->getCalledFunction()->isDeclaration())
      calls.push_back(call);
  return calls;
}

uint64_t dimension_of(const CallInst &query) { return cast<ConstantInt>(query.getArgOperand(0))->getZExtValue(); }

bool is_remainder(const Instruction &division) {
  return division.getOpcode() == Instruction::URem || division.getOpcode() == Instruction::SRem;
}

struct Division {
  Instruction *step;
  uint64_t divisor;
};

/// Those by positive constants. The ids of a small launch are positive in 32 bits.
SmallVector<Division> divisions_of(Value &id) {
  using namespace PatternMatch;
  SmallVector<Division> divisions;
  for (User *user : id.users()) {
    auto *step = cast<Instruction>(user);
    const APInt *divisor = nullptr;
    if (isa<TruncInst, ZExtInst, SExtInst, FreezeInst>(step) &&
        is_contained({32U, 64U}, step->getType()->getScalarSizeInBits()))
      append_range(divisions, divisions_of(*step));
    else if (step->isIntDivRem() && match(step->getOperand(1), m_StrictlyPositive(divisor)))
      divisions.push_back({step, divisor->getZExtValue()});
  }
  return divisions;
}

/// Or a number beyond all.
uint64_t shortest_row(Value &id) {
  constexpr uint64_t fills_lanes = 16;
  uint64_t shortest = UINT64_MAX;
  for (const auto &[step, divisor] : divisions_of(id))
    if (divisor >= fills_lanes)
      shortest = std::min({shortest, divisor, is_remainder(*step) ? shortest_row(*step) : divisor});
  return shortest;
}

struct Position {
  Value *column, *row;
  uint64_t row_length;

  /// Replaces a value that is this position's flat id, and its divisions by whole rows.
  void replace(Instruction &id) const {
    for (const auto &[step, divisor] : divisions_of(id)) {
      if (divisor % row_length != 0) continue;
      IRBuilder<> builder(step);
      Value *rows = builder.getInt64(divisor / row_length);
      if (is_remainder(*step)) {
        Position{column, builder.CreateURem(row, rows), row_length}.replace(*step);
      } else {
        step->replaceAllUsesWith(builder.CreateTrunc(builder.CreateUDiv(row, rows), step->getType()));
        step->eraseFromParent();
      }
    }
    IRBuilder<> builder(&id);
    id.replaceAllUsesWith(flat_id(builder, id.getType()));
    id.eraseFromParent();
  }

  Value *flat_id(IRBuilder<> &builder, Type *type) const {
    Value *start = builder.CreateMul(builder.CreateTrunc(row, builder.getInt32Ty()), builder.getInt32(row_length));
    return builder.CreateZExt(builder.CreateAdd(start, builder.CreateTrunc(column, builder.getInt32Ty())), type);
  }
};

void replace_by_constant(CallInst &query, uint64_t value) {
  query.replaceAllUsesWith(ConstantInt::get(query.getType(), value));
  query.eraseFromParent();
}

} // namespace

std::optional<LaunchFacts> find_rows(Function &item, const compiler::KernelInfo &info, LaunchFacts facts,
                                     ir::PassRunner &passes) {
  // A group holds some whole rows, and each thread wants several groups.
  constexpr uint64_t longest_row = 8192, fewest_rows = 32;
  const uint64_t items = facts.global_size[0];
  if (!facts.hot || !facts.small || !facts.no_global_offset || facts.local_size[0] || facts.global_size[1] != 1 ||
      facts.global_size[2] != 1 || info.observes_groups ||
      none_of(instructions(item), [](const Instruction &step) { return step.isIntDivRem(); }))
    return std::nullopt;
  passes.run(item, fold_divisors);
  for (const char *query : {"get_global_id", "get_global_size"})
    if (any_of(queries_of(item, query), [](const CallInst *call) { return !isa<ConstantInt>(call->getArgOperand(0)); }))
      return std::nullopt;
  uint64_t length = UINT64_MAX;
  for (CallInst *id : queries_of(item, "get_global_id"))
    if (dimension_of(*id) == 0) length = std::min(length, shortest_row(*id));
  if (length > longest_row || items < fewest_rows * length) return std::nullopt;
  facts.flat_size = items;
  facts.global_size = {length, divideCeil(items, length), 1};
  facts.local_size = {length, 0, 1};
  facts.local_multiple = {length & -length, 1, 1};
  facts.uniform_groups = false;
  return facts;
}

void lay_out_in_rows(Function &item, const LaunchFacts &facts, ir::PassRunner &passes) {
  passes.run(item, fold_divisors);
  for (CallInst *size : queries_of(item, "get_global_size"))
    replace_by_constant(*size, dimension_of(*size) == 0 ? facts.flat_size : 1);
  const SmallVector<CallInst *> ids = queries_of(item, "get_global_id");
  IRBuilder<> builder(&*item.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto ask = [&](unsigned dimension) {
    return builder.CreateCall(ids[0]->getCalledFunction(), builder.getInt32(dimension));
  };
  const Position position{ask(0), ask(1), facts.global_size[0]};
  if (facts.flat_size % position.row_length != 0) {
    Value *is_beyond =
        builder.CreateICmpUGE(position.flat_id(builder, builder.getInt32Ty()), builder.getInt32(facts.flat_size));
    BasicBlock *entry = &item.getEntryBlock();
    Instruction *end = SplitBlockAndInsertIfThen(is_beyond, builder.GetInsertPoint(), true);
    // A variable outside the first block would be made anew for each work-item.
    for (Instruction &variable : make_early_inc_range(*entry->getTerminator()->getSuccessor(1)))
      if (isa<AllocaInst>(variable)) variable.moveBefore(entry->begin());
    ReplaceInstWithInst(end, ReturnInst::Create(item.getContext()));
  }
  for (CallInst *id : ids) dimension_of(*id) == 0 ? position.replace(*id) : replace_by_constant(*id, 0);
}

} // namespace runnel::cpu
