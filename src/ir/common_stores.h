#pragma once

#include <llvm/IR/Function.h>

namespace runnel::ir {

/// Where all ways to a block end by storing to one place, stores there instead. Later loads then see the value, and
/// lanes store once, without a mask. LLVM does this only for two ways, or else for different places too.
///
///     if (a) d[j][k] = x;
///     else if (b) d[j][k] = y;    =>    d[j][k] = a ? x : b ? y : z;
///     else d[j][k] = z;
bool sink_common_stores(llvm::Function &function);

} // namespace runnel::ir
