#pragma once

#include "common/harness.h"

namespace runnel::test {

/// kernels.cl, and Clang's modules of it: unoptimised, optimised, and with debug information.
std::string sample_source();
std::vector<std::string> sample_modules();

/// A kernel `k` with one argument, `%out`, that points to `%uint`s. Throws if the text is no SPIR-V assembly.
struct Assembly {
  std::string capabilities, decorations, declarations, body;

  std::string assemble() const;
};

Program program_of(const Session &on, const std::string &module);
/// Throws the log if the build fails.
Kernel kernel_of(const Session &on, cl_program program, const char *name = "k");

} // namespace runnel::test
