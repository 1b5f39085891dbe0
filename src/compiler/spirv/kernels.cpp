#include "compiler/spirv/kernels.h"

#include "compiler/spirv/grammar.h"
#include "ir/spir.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace runnel::spirv {
namespace {

using namespace spv;

Metadata *number(LLVMContext &context, uint64_t value) {
  return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), std::min<uint64_t>(value, UINT32_MAX)));
}

std::string type_name(const Reader &reader, Type *type) {
  const auto *record = dyn_cast<StructType>(type);
  if (!record)
    return type->isArrayTy()     ? type_name(reader, type->getArrayElementType())
           : type->isPointerTy() ? "void*"
                                 : opencl_type_name(*type, true);
  const auto [tag, name] = record->getName().split('.');
  return name.empty() ? "struct " + tag.str() : tag.str() + " " + name.str();
}

void describe_arguments(const Reader &reader, const Instruction &start, Function &kernel) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Metadata *> spaces, accesses, types, qualifiers, names;
  const Instruction *parameter = &start;
  for (const Argument &argument : kernel.args()) {
    while ((++parameter)->op != OpFunctionParameter) {
    }
    Type *type = argument.getType();
    const bool is_pointer = type->isPointerTy() && !argument.hasByValAttr();
    const unsigned space = is_image(*type) ? unsigned{spir::Global} : is_pointer ? type->getPointerAddressSpace() : 0;
    expect(!is_pointer || is_contained({spir::Global, spir::Constant, spir::Local}, space),
           "a kernel's pointers are to global, constant or local memory, and %{} is not", parameter->id);
    expect(!type->isIntOrIntVectorTy(1), "a kernel cannot take a Boolean, as %{} is", parameter->id);
    constexpr const char *access_names[] = {"read_only", "write_only", "read_write"};
    std::string qualifier = reader.decoration(parameter->id, DecorationVolatile) ? "volatile " : "";
    for (const Instruction &attribute : reader.decorations(parameter->id, DecorationFuncParamAttr))
      qualifier += attribute[0] == FunctionParameterAttributeNoAlias   ? "restrict "
                   : attribute[0] == FunctionParameterAttributeNoWrite ? "const "
                                                                       : "";
    spaces.push_back(number(context, space));
    accesses.push_back(MDString::get(
        context, is_image(*type) ? access_names[cast<TargetExtType>(type)->getIntParameter(Access)] : "none"));
    types.push_back(
        MDString::get(context, type_name(reader, type->isPointerTy() ? reader.pointee(parameter->type) : type) +
                                   (is_pointer ? "*" : "")));
    qualifiers.push_back(MDString::get(context, is_pointer ? qualifier : ""));
    const std::string name = reader.name_of(parameter->id);
    names.push_back(MDString::get(context, name.empty() ? "argument" + std::to_string(argument.getArgNo()) : name));
  }
  kernel.setMetadata("kernel_arg_addr_space", MDNode::get(context, spaces));
  kernel.setMetadata("kernel_arg_access_qual", MDNode::get(context, accesses));
  kernel.setMetadata("kernel_arg_type", MDNode::get(context, types));
  kernel.setMetadata("kernel_arg_type_qual", MDNode::get(context, qualifiers));
  kernel.setMetadata("kernel_arg_name", MDNode::get(context, names));
}

Type *hinted_type(LLVMContext &context, uint32_t hint) {
  const std::array<Type *, 7> elements{Type::getInt8Ty(context),  Type::getInt16Ty(context), Type::getInt32Ty(context),
                                       Type::getInt64Ty(context), Type::getHalfTy(context),  Type::getFloatTy(context),
                                       Type::getDoubleTy(context)};
  expect((hint & 0xffff) < elements.size() && hint >> 16 <= 16, "VecTypeHint names no type");
  return hint >> 16 > 1 ? FixedVectorType::get(elements[hint & 0xffff], hint >> 16) : elements[hint & 0xffff];
}

void apply_mode(const Reader &reader, const Instruction &mode, Function &kernel) {
  LLVMContext &context = kernel.getContext();
  const auto set = [&](const char *name, size_t count) {
    SmallVector<Metadata *> sizes;
    for (size_t index = 2; index < 2 + count; ++index) {
      const uint64_t size = mode.op == OpExecutionModeId ? reader.number(mode[index]).value_or(0) : mode[index];
      expect(size, "a size in its execution mode is 0, or no constant");
      sizes.push_back(number(context, size));
    }
    kernel.setMetadata(name, MDNode::get(context, sizes));
  };
  switch (mode[1]) {
  case ExecutionModeLocalSize:
  case ExecutionModeLocalSizeId: return set("reqd_work_group_size", 3);
  case ExecutionModeLocalSizeHint:
  case ExecutionModeLocalSizeHintId: return set("work_group_size_hint", 3);
  case ExecutionModeSubgroupSize: return set("intel_reqd_sub_group_size", 1);
  case ExecutionModeVecTypeHint:
    return kernel.setMetadata(
        "vec_type_hint", MDNode::get(context, {ValueAsMetadata::get(PoisonValue::get(hinted_type(context, mode[2]))),
                                               number(context, 1)}));
  // Nothing is contracted unless the instruction allows it.
  case ExecutionModeContractionOff: return;
  case ExecutionModeSubgroupsPerWorkgroup:
  case ExecutionModeSubgroupsPerWorkgroupId: return set("reqd_num_sub_groups", 1);
  default:
    fail(CL_OUT_OF_RESOURCES, "the execution mode {} is not supported", enumerant_name("ExecutionMode", mode[1]));
  }
}

/// For a function that is called too, or is the entry point of several kernels.
Function &wrap(Reader &reader, Function &body) {
  Function &stub = *Function::Create(body.getFunctionType(), GlobalValue::InternalLinkage, "", reader.module);
  stub.setAttributes(body.getAttributes());
  reader.builder.SetInsertPoint(BasicBlock::Create(body.getContext(), "", &stub));
  reader.builder.SetCurrentDebugLocation({});
  reader.call(body, to_vector_of<Value *>(make_pointer_range(stub.args())));
  reader.builder.CreateRetVoid();
  return stub;
}

/// Khronos's translator makes each kernel a stub with no debug information, in which the body would lose its lines.
void borrow_description(Function &kernel) {
  if (kernel.getSubprogram()) return;
  for (const llvm::Instruction &call : instructions(kernel)) {
    const DISubprogram *body =
        isa<CallInst>(call) ? cast<CallInst>(call).getCalledFunction()->getSubprogram() : nullptr;
    if (!body) continue;
    TempDISubprogram copy = body->clone();
    copy->replaceRetainedNodes(DINodeArray());
    kernel.setSubprogram(MDNode::replaceWithDistinct(std::move(copy)));
    for (llvm::Instruction &each : instructions(kernel))
      each.setDebugLoc(DILocation::get(kernel.getContext(), body->getLine(), 0, kernel.getSubprogram()));
    return;
  }
}

} // namespace

void make_kernel(Reader &reader, const Instruction &entry_point, std::span<const Instruction *const> modes,
                 bool is_shared, bool needs_uniform_groups) {
  expect(entry_point[0] == ExecutionModelKernel, "it is for a shader, and not a Kernel");
  const std::string name = entry_point.text(2);
  auto *function = dyn_cast<Function>(reader.constant(entry_point[1]));
  expect(function && !function->empty() && function->getReturnType()->isVoidTy(),
         "%{} is not a function with a body and no result", entry_point[1]);
  expect(!name.empty() && !name.starts_with("llvm.") && name[0] != '\1', "'{}' cannot be a kernel's name", name);
  Function &kernel = is_shared || !function->use_empty() ? wrap(reader, *function) : *function;
  if (GlobalValue *other = reader.module.getNamedValue(name); other && other != &kernel) {
    expect(!isa<Function>(other) || cast<Function>(other)->getCallingConv() != CallingConv::SPIR_KERNEL,
           "there are two kernels named '{}'", name);
    other->setName(name + ".body");
    if (!other->isDeclaration()) other->setLinkage(GlobalValue::InternalLinkage);
  }
  kernel.setName(name);
  kernel.setLinkage(GlobalValue::ExternalLinkage);
  kernel.setCallingConv(CallingConv::SPIR_KERNEL);
  kernel.addFnAttr("uniform-work-group-size", needs_uniform_groups ? "true" : "false");
  describe_arguments(reader, reader.definition(entry_point[1]), kernel);
  for (const Instruction *mode : modes) apply_mode(reader, *mode, kernel);
  borrow_description(kernel);
}

} // namespace runnel::spirv
