#include "targets/gpu/item_function.h"

#include "ir/helper_context.h"
#include "ir/helpers.h"
#include "ir/inlining.h"
#include "protocol/image_descriptor.h"
#include "support/settings.h"
#include "targets/gpu/address_spaces.h"
#include "targets/gpu/lone_items.h"
#include "targets/gpu/primitives.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace runnel::gpu {
namespace {

using compiler::ArgumentKind;

/// A struct among the launch's parameters, which the entry function takes by value.
void describe_record(Argument &parameter, uint64_t size, Align alignment) {
  AttrBuilder attributes(parameter.getContext());
  attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  parameter.addAttrs(attributes.addAlignmentAttr(alignment).addDereferenceableAttr(size));
}

Function *declare_item(Function &kernel, const Subject &subject) {
  IRBuilder<> types(kernel.getContext());
  SmallVector<Type *> parameters(subject.first_argument(), types.getPtrTy(subject.target.address_space(spir::Private)));
  for (const auto [declared, argument] : zip(kernel.args(), subject.info.arguments))
    parameters.push_back(argument.kind == ArgumentKind::Local ? types.getInt32Ty() : declared.getType());
  parameters.append(3, Frame::index_type(subject.facts, kernel.getContext()));
  Function *item = Function::Create(FunctionType::get(types.getInt1Ty(), parameters, false),
                                    GlobalValue::InternalLinkage, kernel.getName() + ".item", kernel.getParent());
  item->addFnAttrs(AttrBuilder(kernel.getContext(), kernel.getAttributes().getFnAttrs()));
  for (const Attribute::AttrKind kind : {Attribute::NoInline, Attribute::OptimizeNone, Attribute::Memory})
    item->removeFnAttr(kind);
  item->setConvergent();
  const size_t extents = subject.facts.guarded ? subject.info.arguments.size() : 0;
  describe_record(*item->getArg(0), sizeof(LaunchRecord) + extents * sizeof(Extent), Align(8));
  if (subject.image_count())
    describe_record(*item->getArg(1), subject.image_count() * sizeof(ImageDescriptor), Align(8));
  for (auto [position, size] : zip(drop_begin(item->args(), item->arg_size() - 3), subject.facts.global_size))
    if (subject.facts.simple_grid)
      position.addAttr(Attribute::get(kernel.getContext(), Attribute::Range,
                                      ConstantRange(APInt(32, 0), APInt(32, size ? size : INT32_MAX))));
  return item;
}

class LocalMemory {
public:
  LocalMemory(Module &module, const Target &target) {
    const unsigned space = target.address_space(spir::Local);
    SmallVector<GlobalVariable *> variables;
    for (GlobalVariable &variable : module.globals())
      if (variable.getAddressSpace() == space) variables.push_back(&variable);
    dynamic_ = new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false,
                                  GlobalValue::ExternalLinkage, nullptr, dynamic_local_name, nullptr,
                                  GlobalValue::NotThreadLocal, space);
    dynamic_->setAlignment(Align(local_alignment));
    SmallVector<uint64_t> offsets;
    uint64_t end = 0;
    for (GlobalVariable *variable : variables) {
      const uint64_t size = module.getDataLayout().getTypeAllocSize(variable->getValueType());
      // Neighbouring elements can then be read together.
      variable->setAlignment(std::max(variable->getAlign().valueOrOne(), Align(size >= 16 ? 16 : 1)));
      offsets.push_back(alignTo(end, *variable->getAlign()));
      end = offsets.back() + size;
    }
    if (alignTo(end, local_alignment) <= target.max_static_local_bytes()) return;
    own_bytes = alignTo(end, local_alignment);
    IRBuilder<> folder(module.getContext());
    for (const auto [variable, offset] : zip(variables, offsets))
      variable->replaceAllUsesWith(folder.CreatePtrAdd(dynamic_, folder.getInt32(offset)));
  }

  /// The first argument's place is known.
  Value *next_argument(IRBuilder<> &builder, Value *offset) {
    offset = std::exchange(has_argument_, true) ? builder.CreateAnd(offset, INT32_MAX & -local_alignment)
                                                : builder.getInt32(own_bytes);
    return builder.CreatePtrAdd(dynamic_, offset);
  }

  uint64_t own_bytes = 0;

private:
  GlobalVariable *dynamic_;
  bool has_argument_ = false;
};

void call_kernel(Function &item, Function &kernel, const Subject &subject, LocalMemory &local) {
  IRBuilder<> builder(BasicBlock::Create(item.getContext(), "entry", &item));
  const Facts &facts = subject.facts;
  SmallVector<Value *> arguments;
  size_t images = 0;
  for (const Argument &declared : kernel.args()) {
    const unsigned index = declared.getArgNo();
    const ArgumentKind kind = subject.info.arguments[index].kind;
    Argument *parameter = item.getArg(subject.first_argument() + index);
    arguments.push_back(parameter);
    if (Type *record = declared.getParamByValType())
      describe_record(*parameter, std::max<uint64_t>(item.getDataLayout().getTypeAllocSize(record), 1),
                      declared.getParamAlign().valueOrOne());
    else if (kind == ArgumentKind::Local)
      arguments.back() = local.next_argument(builder, parameter);
    else if (kind == ArgumentKind::Image)
      arguments.back() = image_handle(declared.getType(), images++);
    else if (kind == ArgumentKind::Buffer && facts.aligned)
      parameter->addAttr(Attribute::getWithAlignment(item.getContext(), Align(16)));
    else if (!facts.constants.empty() && facts.constants[index])
      arguments.back() = ir::constant_of(declared.getType(), *facts.constants[index], item.getDataLayout());
  }
  builder.CreateCall(&kernel, arguments);
  builder.CreateRet(builder.getTrue());
}

/// What a kernel may do to its buffers.
struct Effects {
  SmallPtrSet<const Value *, 8> written;
  bool synchronises = false;
  bool follows_unknown_pointers = false;

  void add(const Instruction &instruction) {
    if (!instruction.mayReadOrWriteMemory() || instruction.hasMetadata(LLVMContext::MD_invariant_load)) return;
    synchronises |= instruction.isAtomic() || instruction.isVolatile();
    if (const auto *transfer = dyn_cast<MemTransferInst>(&instruction)) access(transfer->getSource(), false);
    if (const auto *intrinsic = dyn_cast<MemIntrinsic>(&instruction)) return access(intrinsic->getDest(), true);
    if (const auto *call = dyn_cast<CallInst>(&instruction)) return add_call(*call);
    if (isa<FenceInst>(instruction)) return;
    access(instruction.getOperand(isa<StoreInst>(instruction) ? 1 : 0),
           instruction.mayWriteToMemory() || instruction.isAtomic());
  }

private:
  void add_call(const CallInst &call) {
    if (isa<IntrinsicInst>(call) && cast<IntrinsicInst>(call).isAssumeLikeIntrinsic()) return;
    follows_unknown_pointers |= call.isInlineAsm() || ir::helper_called_by(call);
    synchronises = true;
  }

  void access(const Value *pointer, bool writes) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value *object : objects) {
      follows_unknown_pointers |= !isa<Argument, AllocaInst, Constant>(object);
      if (writes) written.insert(object);
    }
  }
};

void choose_helpers(Function &kernel, const Subject &subject, const compiler::CodeOptions &options) {
  const Tuning tuning = subject.target.tuning();
  const auto needs_kernel = [&](const Instruction &instruction) {
    // Reconvergence must know of every lock, and settle_null_tests() of every variable.
    if (instruction.isAtomic()) return subject.info.uses_sub_groups;
    if (isa<ICmpInst>(instruction) && isa<ConstantPointerNull>(instruction.getOperand(1)))
      return instruction.getOperand(1)->getType()->getPointerAddressSpace() ==
             subject.target.address_space(spir::Local);
    const auto *call = dyn_cast<CallInst>(&instruction);
    const StringRef name = call ? call->getCalledOperand()->getName() : "";
    return name.starts_with("__runnel_sub_group_") || name == "__runnel_load_invariant" ||
           (call && call->isInlineAsm());
  };
  const bool guarded = subject.facts.guarded;
  ir::choose_helpers(kernel, {.instructions = guarded ? tuning.guarded_inlined_size : tuning.inlined_size,
                              .needs_kernel = needs_kernel,
                              .heeds_noinline = options.optimise && !guarded,
                              .seed = guarded ? 0 : settings::layout_seed.number().value_or(0)});
}

/// What the entry function finds in its launch's record.
bool is_context(const GlobalObject &symbol) {
  return isa<Function>(symbol) ? symbol.getName() == "__runnel_printf_buffer" : symbol.getName().ends_with(".user");
}

} // namespace

Item build_item(Function &kernel, const Subject &subject, const compiler::CodeOptions &options,
                ir::PassRunner &passes) {
  choose_helpers(kernel, subject, options);
  Function &item = *declare_item(kernel, subject);
  LocalMemory local(*kernel.getParent(), subject.target);
  call_kernel(item, kernel, subject, local);
  // With no location on the call, the kernel's lines come in as they are, so they must be the item's own.
  item.setSubprogram(kernel.getSubprogram());
  kernel.setSubprogram(nullptr);
  ir::inline_calls(item, kernel, [&] {
    if (fold_image_formats(item, subject)) passes.run(item, "sccp,simplifycfg");
  });
  kernel.eraseFromParent();
  for (Function *helper : ir::helpers_of(item)) passes.run(*helper, "promote,sccp");
  ir::pass_context_to_helpers(item, is_context);
  privatise_marked_locals(item);
  passes.run(item, "promote");
  fold_image_formats(item, subject);
  for (Function *function : ir::call_tree(item)) lower_primitives(*function, subject);
  settle_null_tests(item);
  return {&item, local.own_bytes};
}

void mark_private_buffers(Function &item, const Subject &subject) {
  Effects effects;
  for (const Instruction &instruction : instructions(item)) effects.add(instruction);
  if (effects.follows_unknown_pointers) return;
  for (const auto [index, distinct] : enumerate(subject.facts.distinct)) {
    Argument &parameter = *item.getArg(subject.first_argument() + index);
    const bool written = effects.written.contains(&parameter);
    // To LLVM, `noalias` also says that a barrier leaves the memory alone.
    if (!distinct || (written && effects.synchronises)) continue;
    parameter.addAttr(Attribute::NoAlias);
    if (!written) parameter.addAttr(Attribute::ReadOnly);
  }
}

} // namespace runnel::gpu
