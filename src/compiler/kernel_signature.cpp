#include "compiler/kernel_signature.h"

#include "ir/spir.h"
#include "protocol/limits.h"
#include "protocol/sub_groups.h"
#include "support/error.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace runnel::compiler {
namespace {

/// Null where a binary lacks it.
llvm::Metadata *item(const llvm::Function &kernel, llvm::StringRef list, unsigned index) {
  const llvm::MDNode *node = kernel.getMetadata(list);
  return node && index < node->getNumOperands() ? node->getOperand(index).get() : nullptr;
}

llvm::StringRef text_item(const llvm::Function &kernel, llvm::StringRef list, unsigned index) {
  const auto *text = llvm::dyn_cast_or_null<llvm::MDString>(item(kernel, list, index));
  return text ? text->getString() : "";
}

uint64_t number_item(const llvm::Function &kernel, llvm::StringRef list, unsigned index) {
  const auto *number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(item(kernel, list, index));
  return number ? number->getLimitedValue() : 0;
}

std::array<size_t, 3> sizes_in(const llvm::Function &kernel, llvm::StringRef attribute) {
  return {number_item(kernel, attribute, 0), number_item(kernel, attribute, 1), number_item(kernel, attribute, 2)};
}

std::string hinted_type(const llvm::Type &type, bool is_signed) {
  if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return hinted_type(*vector->getElementType(), is_signed) + std::to_string(vector->getNumElements());
  if (!type.isIntegerTy()) return type.isHalfTy() ? "half" : type.isFloatTy() ? "float" : "double";
  const char *name = type.isIntegerTy(8)    ? "char"
                     : type.isIntegerTy(16) ? "short"
                     : type.isIntegerTy(32) ? "int"
                                            : "long";
  return std::string(is_signed ? "" : "u") + name;
}

std::string attributes_of(const llvm::Function &kernel) {
  std::string text;
  for (const char *attribute : {"reqd_work_group_size", "work_group_size_hint"})
    if (const auto [x, y, z] = sizes_in(kernel, attribute); x) text += fmt::format("{}({},{},{}) ", attribute, x, y, z);
  if (const auto *hint = llvm::dyn_cast_or_null<llvm::ValueAsMetadata>(item(kernel, "vec_type_hint", 0)))
    text += fmt::format("vec_type_hint({}) ", hinted_type(*hint->getType(), number_item(kernel, "vec_type_hint", 1)));
  for (const std::string_view attribute : {sub_group_attribute, std::string_view("reqd_num_sub_groups")})
    if (const uint64_t number = number_item(kernel, attribute, 0)) text += fmt::format("{}({}) ", attribute, number);
  if (!text.empty()) text.pop_back();
  return text;
}

ArgumentKind kind_of(const llvm::Argument &argument, const ArgumentInfo &info) {
  const llvm::Type *type = argument.getType();
  if (type->isTargetExtTy()) {
    if (type->getTargetExtName().ends_with("Image")) return ArgumentKind::Image;
    require(type->getTargetExtName() == "spirv.Sampler", CL_INVALID_VALUE,
            "the argument '{}' needs pipes or device-side enqueue, which the device lacks", info.name);
    return ArgumentKind::Sampler;
  }
  if (!type->isPointerTy() || argument.hasByValAttr()) return ArgumentKind::Value;
  return type->getPointerAddressSpace() == spir::Local ? ArgumentKind::Local : ArgumentKind::Buffer;
}

ArgumentInfo read_argument(const llvm::Argument &argument) {
  const llvm::Function &kernel = *argument.getParent();
  const unsigned index = argument.getArgNo();
  ArgumentInfo info{.name = text_item(kernel, "kernel_arg_name", index).str(),
                    .type_name = text_item(kernel, "kernel_arg_type", index).str()};
  info.kind = kind_of(argument, info);

  switch (number_item(kernel, "kernel_arg_addr_space", index)) {
  case spir::Global: info.address_qualifier = CL_KERNEL_ARG_ADDRESS_GLOBAL; break;
  case spir::Constant: info.address_qualifier = CL_KERNEL_ARG_ADDRESS_CONSTANT; break;
  case spir::Local: info.address_qualifier = CL_KERNEL_ARG_ADDRESS_LOCAL; break;
  default: break;
  }
  const llvm::StringRef access = text_item(kernel, "kernel_arg_access_qual", index);
  if (access == "read_only") info.access_qualifier = CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (access == "write_only") info.access_qualifier = CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  if (access == "read_write") info.access_qualifier = CL_KERNEL_ARG_ACCESS_READ_WRITE;
  const llvm::StringRef qualifiers = text_item(kernel, "kernel_arg_type_qual", index);
  if (qualifiers.contains("const")) info.type_qualifier |= CL_KERNEL_ARG_TYPE_CONST;
  if (qualifiers.contains("restrict")) info.type_qualifier |= CL_KERNEL_ARG_TYPE_RESTRICT;
  if (qualifiers.contains("volatile")) info.type_qualifier |= CL_KERNEL_ARG_TYPE_VOLATILE;
  return info;
}

uint64_t slot_size(const llvm::Argument &argument, ArgumentKind kind) {
  if (kind != ArgumentKind::Value) return 8;
  llvm::Type *type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  return argument.getParent()->getDataLayout().getTypeAllocSize(type);
}

} // namespace

KernelInfo read_signature(const llvm::Function &kernel) {
  KernelInfo info{.name = kernel.getName().str(),
                  .attributes = attributes_of(kernel),
                  .required_local_size = sizes_in(kernel, "reqd_work_group_size"),
                  .needs_uniform_groups =
                      kernel.getFnAttribute("uniform-work-group-size").getValueAsString() == "true"};
  for (const llvm::Argument &argument : kernel.args()) {
    ArgumentInfo &slot = info.arguments.emplace_back(read_argument(argument));
    const uint64_t size = slot_size(argument, slot.kind);
    require(size <= limits::argument_bytes - info.argument_block_size, CL_INVALID_VALUE,
            "the arguments of '{}' take more than {} bytes, which is the limit", info.name, limits::argument_bytes);
    slot.offset = info.argument_block_size;
    slot.size = size;
    info.argument_block_size += llvm::alignTo(size, 8);
  }
  return info;
}

} // namespace runnel::compiler
