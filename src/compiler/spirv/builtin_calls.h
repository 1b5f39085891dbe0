#pragma once

#include <llvm/IR/Function.h>

namespace runnel::spirv {

/// An argument of a built-in, with what its OpenCL C type says and SPIR-V's does not.
struct Operand {
  llvm::Value *value;
  bool is_signed = true;         ///< Of it or of what it points to.
  llvm::Type *pointee = nullptr; ///< For a pointer.
  const char *enumeration = nullptr;
};

/// Declares the overload that takes these. Where the library has none, it tries the other signedness, as the operation
/// then cannot depend on that. Null if there is still none.
llvm::Function *declare_builtin(llvm::Module &module, llvm::StringRef name, llvm::ArrayRef<Operand> operands);

/// Such as "uint4" or "image2d_array_t". Empty for a type that has no such name.
std::string opencl_type_name(const llvm::Type &type, bool is_signed);

/// The parameters of a "spirv.Image" type.
enum ImageParameter : uint8_t { Dimensions, Depth, Arrayed, Multisampled, Sampled, Format, Access };
bool is_image(const llvm::Type &type);

} // namespace runnel::spirv
