#pragma once

#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
class Type;
} // namespace llvm

namespace runnel::ir {

/// Whether the built-in library defines a function. What devices supply (builtins/primitives.h) does not count.
bool is_builtin(std::string_view mangled_name);
/// Null if there is no such built-in.
llvm::Type *builtin_result_type(std::string_view mangled_name, llvm::LLVMContext &context);

/// Defines, with internal linkage, each built-in that the module uses and all that those use in turn.
/// The module's images, samplers and events must already be `ptr addrspace(1)`.
///
///     declare i32 @_Z3absi(i32)    =>    define internal i32 @_Z3absi(i32 %x) { ... }
void link_builtins(llvm::Module &module);

} // namespace runnel::ir
