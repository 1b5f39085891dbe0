#pragma once

#include <string>
#include <string_view>

namespace runnel::cuda {

/// NVIDIA's assembler (13.2, at least) loses the sign in min(min(a, -b), c) when it makes one instruction of the two.
/// It also takes a short's absolute value for 32768 where that wraps to -32768. So neither is written outright.
///
///     neg.s32 %r2, %r1;    =>    not.b32 %r2, %r1;
///                                add.s32 %r2, %r2, 1;
///     abs.s16 %rs2, %rs1;        the larger of %rs1 and such a negation
std::string without_negations(std::string_view ptx);

} // namespace runnel::cuda
