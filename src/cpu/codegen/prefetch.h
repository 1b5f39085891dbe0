#pragma once

namespace llvm {
class Function;
}

namespace runnel::cpu {

/// Fetches ahead for loops that walk down a column of a buffer. The processor itself does so only within a page.
void prefetch_columns(llvm::Function &function);

} // namespace runnel::cpu
