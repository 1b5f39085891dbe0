#pragma once

#include <functional>

namespace runnel::compiler {

/// Runs the work on a stack large enough for Clang and LLVM, with the default floating-point environment.
/// Waits for it, and passes on what it throws.
void run_on_roomy_stack(const std::function<void()> &work);

} // namespace runnel::compiler
