#include "targets/gpu/entry_function.h"

#include "ir/unrolling.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

Function &declare_entry(Function &item, const Subject &subject) {
  LLVMContext &context = item.getContext();
  auto *type = FunctionType::get(Type::getVoidTy(context), item.getFunctionType()->params().drop_back(3), false);
  Function &entry = *Function::Create(type, GlobalValue::ExternalLinkage, subject.info.name, item.getParent());
  entry.addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
  for (Argument &parameter : entry.args()) {
    AttrBuilder attributes(context, item.getAttributes().getParamAttrs(parameter.getArgNo()));
    if (const uint64_t size = attributes.getDereferenceableBytes())
      attributes.addByValAttr(ArrayType::get(Type::getInt8Ty(context), size));
    parameter.addAttrs(attributes);
  }
  if (const DISubprogram *source = item.getSubprogram())
    entry.setSubprogram(MDNode::replaceWithDistinct(source->clone()));
  subject.target.mark_kernel(entry, subject.facts);
  return entry;
}

class EntryBuilder {
public:
  EntryBuilder(Function &entry, const Subject &subject)
      : entry_(entry), subject_(subject), builder_(new_block()), frame_(subject, entry, builder_), end_(new_block()) {
    if (DISubprogram *source = entry.getSubprogram())
      builder_.SetCurrentDebugLocation(DILocation::get(entry.getContext(), source->getLine(), 0, source));
    ReturnInst::Create(entry.getContext(), end_);
    for (unsigned dimension = 0; dimension < 3; ++dimension) position_[dimension] = frame_.thread_position(dimension);
  }

  void run_one(Function &item) {
    if (subject_.facts.free_groups) leave_if_outside(subject_.facts.dimensions);
    call(item);
    builder_.CreateBr(end_);
  }

  /// Tries them in lock step, and else runs them one after another.
  void run_several(Function &item, const Interleaved &several) {
    const unsigned last = subject_.facts.dimensions - 1, stride = interleave_stride(subject_);
    leave_if_outside(last);
    Value *within = builder_.CreateAnd(position_[last], stride - 1);
    Value *run = builder_.CreateAnd(position_[last], -stride);
    Value *first = position_[last] =
        add(builder_.CreateMul(run, builder_.getInt32(several.count), "", true, true), within);
    Value *final = add(first, builder_.getInt32((several.count - 1) * stride));
    BasicBlock *together = new_block(), *apart = new_block(), *turn = new_block();
    MDNode *likely = MDBuilder(entry_.getContext()).createLikelyBranchWeights();
    builder_.CreateCondBr(builder_.CreateICmpULT(final, frame_.global_size(last)), together, apart, likely);
    builder_.SetInsertPoint(together);
    builder_.CreateCondBr(call(*several.function), end_, apart, likely);
    builder_.SetInsertPoint(apart);
    builder_.CreateBr(turn);

    builder_.SetInsertPoint(turn);
    PHINode *position = builder_.CreatePHI(first->getType(), 2);
    position_[last] = position;
    leave_unless(builder_.CreateICmpULT(position, frame_.global_size(last)));
    call(item);
    position->addIncoming(first, apart);
    position->addIncoming(add(position, builder_.getInt32(stride)), builder_.GetInsertBlock());
    ir::forbid_unrolling(*builder_.CreateCondBr(builder_.CreateICmpEQ(position, final), end_, turn));
  }

  void inline_calls() {
    for (CallInst *call : calls_) {
      Function &callee = *call->getCalledFunction();
      // The entry's own parameters say the same.
      for (Argument &parameter : callee.args()) parameter.removeAttr(Attribute::NoAlias);
      InlineFunctionInfo information;
      if (!InlineFunction(*call, information).isSuccess()) throw std::logic_error("an item function cannot be inlined");
      callee.eraseFromParent();
    }
  }

private:
  BasicBlock *new_block() { return BasicBlock::Create(entry_.getContext(), "", &entry_); }
  Value *add(Value *a, Value *b) { return builder_.CreateAdd(a, b, "", true, true); }

  void leave_unless(Value *condition) {
    BasicBlock *next = new_block();
    builder_.CreateCondBr(condition, next, end_);
    builder_.SetInsertPoint(next);
  }

  void leave_if_outside(unsigned dimensions) {
    for (unsigned dimension = 0; dimension < dimensions; ++dimension)
      leave_unless(builder_.CreateICmpULT(position_[dimension], frame_.global_size(dimension)));
  }

  Value *call(Function &callee) {
    auto arguments = to_vector_of<Value *>(make_pointer_range(entry_.args()));
    append_range(arguments, position_);
    return calls_.emplace_back(builder_.CreateCall(&callee, arguments));
  }

  Function &entry_;
  const Subject &subject_;
  IRBuilder<> builder_;
  Frame frame_;
  BasicBlock *end_;
  std::array<Value *, 3> position_;
  SmallVector<CallInst *> calls_;
};

} // namespace

unsigned interleave_stride(const Subject &subject) {
  return subject.facts.dimensions == 1 ? subject.target.sub_group_size() : 1;
}

Function &build_entry(Function &item, const Interleaved &several, const Subject &subject) {
  Function &entry = declare_entry(item, subject);
  EntryBuilder builder(entry, subject);
  if (several.function)
    builder.run_several(item, several);
  else
    builder.run_one(item);
  builder.inline_calls();
  return entry;
}

void report_progress(Function &entry, const Subject &subject) {
  BasicBlock &start = entry.getEntryBlock();
  for (Instruction &instruction : make_early_inc_range(drop_begin(start)))
    if (isa<AllocaInst>(instruction)) instruction.moveBefore(start.begin());
  IRBuilder<> builder(&start, start.getFirstNonPHIOrDbgOrAlloca());
  Frame frame(subject, entry, builder);
  const auto only_if = [&](Value *condition) {
    MDNode *rarely = MDBuilder(entry.getContext()).createUnlikelyBranchWeights();
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(condition, builder.GetInsertPoint(), false, rarely));
  };
  Value *word = frame.global_pointer(offsetof(LaunchRecord, progress_word));
  only_if(builder.CreateIsNotNull(word));
  Value *ids = frame.thread_position(0);
  for (const unsigned dimension : {1, 2}) ids = builder.CreateOr(ids, frame.thread_position(dimension));
  only_if(builder.CreateIsNull(ids));
  builder.CreateAlignedStore(frame.field(offsetof(LaunchRecord, serial), builder.getInt64Ty()), word, Align(8), true);
}

} // namespace runnel::gpu
