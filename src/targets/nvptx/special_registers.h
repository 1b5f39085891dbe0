#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

namespace runnel::cuda {

/// Reads a 32-bit special register of PTX, such as `%smid`, in a way that LLVM can neither fold nor move.
inline llvm::Value *read_opaque_register(llvm::IRBuilderBase &builder, llvm::StringRef name) {
  return builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getInt32Ty(), false),
                                                 ("mov.u32 $0, " + name + ";").str(), "=r", true));
}

} // namespace runnel::cuda
