#include "instrument/range_extraction.h"

#include "instrument/workshop.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace runnel::check {
namespace {

/// Beyond this the proof would cost a short launch more than the tests do.
constexpr size_t most_nodes = 6000;

using Node = RangeProgram::Node;
using Operation = RangeProgram::Operation;
using Arithmetic = RangeProgram::Arithmetic;

uint64_t code_of(CmpInst::Predicate predicate) {
  static_assert(CmpInst::ICMP_SLE - CmpInst::ICMP_EQ == static_cast<int>(RangeProgram::Predicate::Sle));
  return predicate - CmpInst::ICMP_EQ;
}

std::optional<Arithmetic> arithmetic_of(const Instruction &instruction) {
  constexpr unsigned opcodes[] = {Instruction::Add,  Instruction::Sub,  Instruction::Mul,  Instruction::UDiv,
                                  Instruction::SDiv, Instruction::URem, Instruction::SRem, Instruction::Shl,
                                  Instruction::LShr, Instruction::AShr, Instruction::And,  Instruction::Or,
                                  Instruction::Xor};
  if (const auto *found = find(opcodes, instruction.getOpcode()); found != std::end(opcodes))
    return static_cast<Arithmetic>(found - opcodes);
  const auto *call = dyn_cast<CallInst>(&instruction);
  switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::umin: return Arithmetic::UMin;
  case Intrinsic::umax: return Arithmetic::UMax;
  case Intrinsic::smin: return Arithmetic::SMin;
  case Intrinsic::smax: return Arithmetic::SMax;
  case Intrinsic::usub_sat: return Arithmetic::USubSat;
  default: return std::nullopt;
  }
}

class Extraction {
public:
  Extraction(Function &kernel, const compiler::KernelInfo &info, std::vector<Node> &nodes)
      : kernel_(kernel), info_(info), nodes_(nodes), dominators_(kernel) {}

  /// The value as it is in that block, given the comparisons that lead there.
  unsigned node_at(Value *value, BasicBlock *block) {
    if (const auto found = known_.find({value, block}); found != known_.end()) return found->second;
    // While it is being worked out, a comparison that leads back to it learns nothing.
    known_[{value, block}] = any(value);
    if (nodes_.size() > most_nodes || known_.size() > 50 * most_nodes) return any(value);
    unsigned node = unconditional(value, block);
    if (!isa<Constant>(value))
      for (User *user : value->users())
        if (auto *comparison = dyn_cast<ICmpInst>(user)) node = given(node, value, *comparison, block);
    return known_[{value, block}] = node;
  }

  void complete_phis() {
    while (!incomplete_.empty()) {
      PHINode *phi = incomplete_.pop_back_val();
      std::vector<unsigned> operands;
      for (const Use &incoming : phi->incoming_values())
        operands.push_back(node_at(incoming, phi->getIncomingBlock(incoming)));
      nodes_[phis_[phi]].operands = std::move(operands);
    }
  }

private:
  unsigned add(Node node) {
    const auto [entry, is_new] = numbers_.try_emplace(node, nodes_.size());
    if (is_new) nodes_.push_back(std::move(node));
    return entry->second;
  }
  unsigned binary(Arithmetic arithmetic, unsigned left, unsigned right) {
    return add({Operation::Binary, nodes_[left].bits, static_cast<uint64_t>(arithmetic), {left, right}});
  }
  unsigned any(const Value *value) { return add({Operation::Any, value->getType()->getIntegerBitWidth()}); }

  unsigned given(unsigned node, const Value *value, ICmpInst &comparison, BasicBlock *block) {
    const bool is_left = comparison.getOperand(0) == value;
    const CmpInst::Predicate predicate = is_left ? comparison.getPredicate() : comparison.getSwappedPredicate();
    for (User *user : comparison.users()) {
      const auto *branch = dyn_cast<BranchInst>(user);
      for (unsigned side = 0; branch && side < 2; ++side) {
        if (!dominators_.dominates(BasicBlockEdge(branch->getParent(), branch->getSuccessor(side)), block)) continue;
        const unsigned other = node_at(comparison.getOperand(is_left), comparison.getParent());
        node = add({Operation::Given,
                    nodes_[node].bits,
                    code_of(side ? CmpInst::getInversePredicate(predicate) : predicate),
                    {node, other}});
      }
    }
    return node;
  }

  unsigned unconditional(Value *value, BasicBlock *block) {
    const unsigned bits = value->getType()->getIntegerBitWidth();
    if (const auto *constant = dyn_cast<ConstantInt>(value))
      return add({Operation::Constant, bits, constant->getZExtValue()});
    if (const auto *argument = dyn_cast<Argument>(value))
      return add({Operation::Argument, bits, info_.arguments[argument->getArgNo()].offset});
    if (auto *phi = dyn_cast<PHINode>(value)) {
      if (phis_.try_emplace(phi, nodes_.size()).second) {
        nodes_.push_back({Operation::Phi, bits});
        incomplete_.push_back(phi);
      }
      return phis_[phi];
    }
    if (auto *load = dyn_cast<LoadInst>(value)) {
      APInt offset(64, 0);
      const Value *base =
          load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true);
      return base == kernel_.getArg(kernel_.arg_size() - 1) ? add({Operation::Record, bits, offset.getZExtValue()})
                                                            : any(value);
    }
    auto *instruction = dyn_cast<Instruction>(value);
    return instruction ? of_instruction(*instruction, bits, block) : any(value);
  }

  unsigned of_instruction(Instruction &instruction, unsigned bits, BasicBlock *block) {
    auto *call = dyn_cast<CallInst>(&instruction);
    std::vector<unsigned> operands;
    for (Value *operand : call ? call->args() : instruction.operands()) {
      const Type *type = operand->getType();
      if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64 || (!call && instruction.mayReadFromMemory()))
        return any(&instruction);
      operands.push_back(node_at(operand, block));
    }
    if (const auto arithmetic = arithmetic_of(instruction)) return binary(*arithmetic, operands[0], operands[1]);
    if (call) return of_call(*call, bits, operands);
    if (isa<TruncInst>(instruction)) return add({Operation::Truncate, bits, 0, operands});
    if (isa<ZExtInst>(instruction)) return add({Operation::ZeroExtend, bits, 0, operands});
    if (isa<SExtInst>(instruction)) return add({Operation::SignExtend, bits, 0, operands});
    if (isa<SelectInst>(instruction)) return add({Operation::Select, bits, 0, operands});
    const auto *comparison = dyn_cast<ICmpInst>(&instruction);
    return comparison ? add({Operation::Compare, bits, code_of(comparison->getPredicate()), operands})
                      : any(&instruction);
  }

  unsigned of_call(CallInst &call, unsigned bits, const std::vector<unsigned> &operands) {
    if (as_marker(&call, Marker::General)) return add({Operation::Constant, bits, 0});
    static constexpr StringLiteral queries[] = {"get_global_id", "get_global_size", "get_global_offset",
                                                "get_local_id",  "get_local_size",  "get_group_id",
                                                "get_num_groups"};
    const StringRef name = builtin_name(call);
    if (const auto *query = find(queries, name); query != std::end(queries))
      return add({Operation::WorkItem, bits, static_cast<uint64_t>(query - queries), operands});
    if (name != "min" && name != "max" && name != "clamp") return any(&call);
    const bool is_signed = StringRef("csil").contains(call.getCalledFunction()->getName().back());
    const Arithmetic least = is_signed ? Arithmetic::SMin : Arithmetic::UMin,
                     most = is_signed ? Arithmetic::SMax : Arithmetic::UMax;
    const unsigned first = binary(name == "min" ? least : most, operands[0], operands[1]);
    return name == "clamp" ? binary(least, first, operands[2]) : first;
  }

  Function &kernel_;
  const compiler::KernelInfo &info_;
  std::vector<Node> &nodes_;
  DominatorTree dominators_;
  std::map<Node, unsigned> numbers_;
  DenseMap<std::pair<Value *, BasicBlock *>, unsigned> known_;
  DenseMap<PHINode *, unsigned> phis_;
  SmallVector<PHINode *> incomplete_;
};

} // namespace

RangeProgram extract_ranges(Function &kernel, const compiler::KernelInfo &info, std::span<CallInst *const> tests) {
  RangeProgram program;
  Extraction extraction(kernel, info, program.nodes);
  for (CallInst *test : tests) {
    program.tests.push_back(extraction.node_at(test->getArgOperand(2), test->getParent()));
    extraction.complete_phis();
  }
  return program;
}

} // namespace runnel::check
