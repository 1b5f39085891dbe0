#pragma once

#include <string>
#include <string_view>

namespace runnel::cuda {

/// NVIDIA's assembler (13.2, at least) loses the sign in min(min(a, -b), c) when it makes one instruction of the two.
/// So no integer of 16 or 32 bits is negated outright.
///
///     neg.s32 %r2, %r1;    =>    not.b32 %r2, %r1;
///                                add.s32 %r2, %r2, 1;
std::string without_negations(std::string_view ptx);

} // namespace runnel::cuda
