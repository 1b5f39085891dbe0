#pragma once

#include "simd/pass_runner.h"

namespace runnel::simd {

/// Splits vector types into their components, and block copies into single accesses, so that each becomes a vector
/// across work-items. Neighbouring accesses are put together again when they are widened.
void scalarise(llvm::Function &item, PassRunner &passes);

} // namespace runnel::simd
