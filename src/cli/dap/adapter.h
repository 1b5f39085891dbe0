#pragma once

#include <string>
#include <vector>

namespace runnel::cli::dap {

/// Serves an editor on standard input and output, by way of gdb's own adapter. `gdb` is the command that starts that,
/// and `program` is what to launch if the editor names nothing.
int serve(const std::vector<std::string> &gdb, const std::vector<std::string> &program);

} // namespace runnel::cli::dap
