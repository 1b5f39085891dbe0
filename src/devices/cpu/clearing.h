#pragma once

#include <span>

namespace runnel::cpu {

/// Fills them with zeros, with the help of any workers that are idle. Pipelines make a new picture at every step, and
/// one thread takes longer to clear it than all take to run a simple kernel.
void clear_together(std::span<std::byte> bytes);

} // namespace runnel::cpu
