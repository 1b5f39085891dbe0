#include "compiler/spirv/functions.h"

#include "compiler/spirv/grammar.h"

#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace runnel::spirv {

using namespace spv;

void declare_function(Reader &reader, std::span<const Instruction> from) {
  const Instruction &start = from[0];
  auto *type = dyn_cast<FunctionType>(reader.type(start[1]));
  expect(type && type->getReturnType() == reader.type(start.type), "%{} is not its type", start[1]);
  Function *function = Function::Create(type, GlobalValue::InternalLinkage, "", reader.module);
  function->setCallingConv(CallingConv::SPIR_FUNC);
  function->setConvergent();
  function->setDoesNotThrow();
  if (start[0] & FunctionControlDontInlineMask) function->addFnAttr(Attribute::NoInline);
  set_linkage(reader, start.id, *function);
  reader.define(start.id, function);

  unsigned index = 0;
  for (const Instruction &parameter : from.subspan(1)) {
    if (parameter.op == OpLabel || parameter.op == OpFunctionEnd || parameter.op == OpFunction) break;
    if (parameter.op != OpFunctionParameter) continue;
    expect(index < function->arg_size(), "it has more parameters than its type");
    Argument &argument = *function->getArg(index++);
    argument.setName(reader.name_of(parameter.id));
    for (const Instruction &attribute : reader.decorations(parameter.id, DecorationFuncParamAttr)) {
      if (attribute[0] != FunctionParameterAttributeByVal) continue;
      Type *record = reader.pointee(parameter.type);
      expect(record->isSized() && argument.getType()->isPointerTy(), "%{} cannot be passed by value", parameter.id);
      AttrBuilder attributes(function->getContext());
      argument.addAttrs(
          attributes.addByValAttr(record).addAlignmentAttr(reader.module.getDataLayout().getABITypeAlign(record)));
    }
  }
  expect(index == function->arg_size(), "it has fewer parameters than its type");
}

FunctionReader::FunctionReader(Reader &reader, DebugInfo &debug, const Instruction &start)
    : reader_(reader), debug_(debug), function_(*cast<Function>(reader.constant(start.id))), id_(start.id) {
  reader.begin_function(function_);
}

void FunctionReader::read(const Instruction &in) {
  if (debug_.read(in)) return;
  if (in.op == OpFunctionEnd) return finish();
  if (in.op == OpLabel) return begin_block(in.id);
  if (in.op == OpFunctionParameter) {
    expect(function_.empty(), "it stands after the function's first block");
    return reader_.define(in.id, function_.getArg(parameters_++));
  }
  const BasicBlock *block = reader_.builder.GetInsertBlock();
  expect(block && !block->getTerminator(), "it stands outside any block");
  const Result control = read_control(in);
  Value *value = control ? *control : read_operation(reader_, in);
  if (in.id && value) reader_.define(in.id, value);
}

void FunctionReader::begin_block(Id label) {
  auto &builder = reader_.builder;
  if (function_.empty()) {
    // Variables get a block of their own, as SPIR-V's first may be branched to by mistake.
    builder.SetInsertPoint(BasicBlock::Create(function_.getContext(), "", &function_));
    debug_.begin_function(function_, id_);
    builder.CreateBr(reader_.block(label));
  }
  expect(builder.GetInsertBlock()->getTerminator(), "the block before it has no end");
  BasicBlock *block = reader_.block(label);
  block->moveAfter(builder.GetInsertBlock());
  builder.SetInsertPoint(block);
}

Value *FunctionReader::make_switch(const Instruction &in) {
  Value *selector = reader_.integers(in[0]);
  auto *type = dyn_cast<IntegerType>(selector->getType());
  expect(type, "its selector is not a scalar");
  SwitchInst *choice = reader_.builder.CreateSwitch(selector, reader_.block(in[1]));
  const size_t words = type->getBitWidth() > 32 ? 2 : 1;
  for (size_t at = 2; at < in.size(); at += words + 1) {
    const uint64_t value = in[at] | (words == 2 ? uint64_t{in[at + 1]} << 32 : 0);
    choice->addCase(reader_.builder.getInt(APInt(type->getBitWidth(), value, false, true)),
                    reader_.block(in[at + words]));
  }
  return nullptr;
}

void FunctionReader::note_loop_hint(const Instruction &in, size_t mask) {
  LLVMContext &context = function_.getContext();
  SmallVector<Metadata *> hint;
  if (in[mask] & LoopControlDontUnrollMask) {
    hint = {MDString::get(context, "llvm.loop.unroll.disable")};
  } else if (in[mask] & LoopControlPartialCountMask) {
    // Each of the bits from DependencyLength up has an operand.
    const size_t earlier = std::popcount(in[mask] & (LoopControlPartialCountMask - LoopControlDependencyLengthMask));
    hint = {MDString::get(context, "llvm.loop.unroll.count"),
            ConstantAsMetadata::get(reader_.builder.getInt32(in[mask + 1 + earlier]))};
  } else if (in[mask] & LoopControlUnrollMask) {
    hint = {MDString::get(context, "llvm.loop.unroll.enable")};
  }
  if (!hint.empty())
    hints_.push_back({reader_.builder.GetInsertBlock(), in.op == OpLoopMerge, MDNode::get(context, hint)});
}

Result FunctionReader::read_control(const Instruction &in) {
  auto &builder = reader_.builder;
  switch (in.op) {
  case OpBranch: return builder.CreateBr(reader_.block(in[0]));
  case OpBranchConditional: {
    Value *condition = reader_.value(in[0], builder.getInt1Ty());
    return builder.CreateCondBr(condition, reader_.block(in[1]), reader_.block(in[2]));
  }
  case OpSwitch: return make_switch(in);
  case OpReturn:
    expect(function_.getReturnType()->isVoidTy(), "the function must return a value");
    return builder.CreateRetVoid();
  case OpReturnValue: return builder.CreateRet(reader_.value(in[0], function_.getReturnType()));
  case OpUnreachable: return builder.CreateUnreachable();
  case OpPhi: {
    BasicBlock *block = builder.GetInsertBlock();
    expect(reader_.type(in.type)->isSized(), "its type has no size");
    return phis_.emplace_back(PHINode::Create(reader_.type(in.type), in.size() / 2, "", block->getFirstNonPHIIt()), &in)
        .first;
  }
  case OpFunctionCall: {
    auto *callee = dyn_cast<Function>(reader_.constant(in[0]));
    expect(callee, "%{} is not a function", in[0]);
    return reader_.call(*callee, to_vector(map_range(in.from(1), [&](Id id) { return reader_.value(id); })));
  }
  case OpExtInst: return read_extended(reader_, in);
  case OpLoopMerge: return note_loop_hint(in, 2), nullptr;
  case OpLoopControlINTEL: return note_loop_hint(in, 0), nullptr;
  case OpSelectionMerge:
  case OpNop: return nullptr;
  default: return std::nullopt;
  }
}

/// LLVM wants an entry for each edge, and SPIR-V has one for each parent.
void FunctionReader::connect(PHINode &phi, const Instruction &in) try {
  SmallDenseMap<const BasicBlock *, Value *> values;
  for (size_t at = 0; at < in.size(); at += 2) {
    BasicBlock *parent = reader_.block(in[at + 1]);
    expect(parent->getTerminator(), "%{} is not a block of this function", in[at + 1]);
    reader_.builder.SetInsertPoint(parent->getTerminator());
    values[parent] = reader_.value(in[at], phi.getType());
  }
  for (BasicBlock *parent : predecessors(phi.getParent())) {
    expect(values.contains(parent), "it has no value for one of its block's parents");
    phi.addIncoming(values[parent], parent);
  }
} catch (const Error &error) {
  fail(error.code(), "{}: {}", describe(in), error.what());
}

void FunctionReader::attach_loop_hints() {
  if (hints_.empty()) return;
  const DominatorTree dominators(function_);
  for (const auto &[block, is_header, hint] : hints_) {
    MDNode *loop = MDNode::getDistinct(function_.getContext(), {nullptr, hint});
    loop->replaceOperandWith(0, loop);
    if (!is_header) block->getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
    for (BasicBlock *latch : predecessors(block))
      if (is_header && dominators.dominates(block, latch))
        latch->getTerminator()->setMetadata(LLVMContext::MD_loop, loop);
  }
}

void FunctionReader::finish() {
  expect(all_of(function_, [](const BasicBlock &block) { return block.getTerminator(); }),
         "a block is missing, or has no end");
  expect(!function_.empty() || function_.hasExternalLinkage(), "the function has no body, and is not imported");
  for (const auto &[phi, in] : phis_) connect(*phi, *in);
  attach_loop_hints();
  debug_.end_function();
  reader_.end_function();
}

} // namespace runnel::spirv
