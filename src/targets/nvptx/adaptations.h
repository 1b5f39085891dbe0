#pragma once

#include "protocol/unit.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

/// What NVIDIA's hardware and LLVM's NVPTX back end need beyond the primitives.
namespace runnel::cuda {

/// As opposed to one of the library's.
bool is_programs_own(const llvm::Function &function);

/// Gives rsqrt and the native_ functions the hardware's own approximations, and conversions its roundings.
///
///     native_exp(x)         =>    ex2.approx(x * log2(e))
///     convert_int_rte(x)          cvt.rni.s32.f32(x)
void use_special_function_unit(llvm::Module &module, const compiler::CodeOptions &options);

/// Narrows the fences of local memory to the group.
///
///     mem_fence(CLK_LOCAL_MEM_FENCE)    =>    fence syncscope("block") acq_rel
void narrow_local_fences(llvm::Module &module);

/// Gives atomics and fences their scope, and read-modify-writes the fences that LLVM leaves out.
///
///     atomicrmw add acq_rel    =>    fence; atomicrmw add syncscope("device") monotonic; fence
void order_atomics(llvm::Function &function);

/// The hardware's atomic addition of floats flushes subnormal numbers, which can matter only to a tiny addend.
///
///     atomicrmw fadd %p, %x    =>    |%x| < 2^-100 ? a loop of compare-and-exchange : atomicrmw fadd %p, %x
void keep_subnormal_sums(llvm::Function &function);

/// The back end takes an in-bounds index for one that is not negative, and so splits up sums that wrap.
///
///     getelementptr inbounds %p, sext(add i32 %i, 1)    =>    getelementptr %p, sext(add i32 %i, 1)
void protect_wrapping_indices(llvm::Function &function);

/// The back end takes a parameter for a load like any other, and so makes `c ? a : b` a load through one of their
/// addresses. In a function other than a kernel, those are not what it takes them for.
///
///     select %c, %a, %b    =>    select %c, freeze(%a), freeze(%b)
void keep_parameters_in_registers(llvm::Function &function);

/// The back end would flush halves along with floats, though -cl-denorms-are-zero does not cover them.
void keep_subnormal_halves(llvm::Function &function);

/// The front end knows only "r" for a register. This picks each operand's class from its type.
///
///     asm("..." : "=r"(a_float) : "r"(a_long))    =>    asm("..." : "=f"(a_float) : "l"(a_long))
void type_inline_assembly(llvm::Module &module);

/// Debug sections would make the assembler stop optimising, so -g leaves only `.loc` and `.file`.
void keep_only_line_directives(llvm::Module &module);

/// Gives the calls of ir/tethers.h a false that the assembler cannot see through.
///
///     if (never()) continue;    =>    if (%nsmid == 0) continue;
void lower_tethers(llvm::Function &function);

} // namespace runnel::cuda
