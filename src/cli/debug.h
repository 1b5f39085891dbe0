#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace runnel::cli {

struct DebugOptions {
  std::vector<std::string> breakpoints;
  std::vector<uint64_t> work_item;   ///< A global id, or empty.
  std::optional<std::string> checks; ///< For RUNNEL_CHECK.
  std::vector<std::string> for_gdb;
};

/// Returns only if gdb cannot be started.
int debug_program(const DebugOptions &options, const std::vector<std::string> &command);

} // namespace runnel::cli
