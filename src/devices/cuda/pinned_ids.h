#pragma once

#include <string>
#include <string_view>

namespace runnel::cuda {

/// Short of registers, NVIDIA's assembler computes a value again where it is needed. If it does so twice in one place,
/// version 13.0.100 may drop the second copy's last step. Such chains start at a thread's ids, so this joins each to a
/// zero from a volatile register, which cannot be read again.
///
///     mov.u32 %r1, %tid.x;    =>    mov.u32 %r1, %tid.x;
///                                   or.b32 %r1, %r1, (%smid >> 31);
std::string with_pinned_ids(std::string_view ptx);

} // namespace runnel::cuda
