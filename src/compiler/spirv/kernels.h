#pragma once

#include "compiler/spirv/reader.h"

namespace runnel::spirv {

/// Makes the function of an OpEntryPoint a kernel, described by the metadata that Clang gives one.
void make_kernel(Reader &reader, const Instruction &entry_point, std::span<const Instruction *const> modes,
                 bool is_shared, bool needs_uniform_groups);

} // namespace runnel::spirv
