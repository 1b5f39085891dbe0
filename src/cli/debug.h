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
  std::string gdb = "gdb";
  bool serves_editor = false;
};

/// Takes the name of a recording out of gdb's options, and gives the command that replays it, or none. A lone word
/// counts as one whatever it holds, so that the user learns what is wrong with it.
std::vector<std::string> take_replay(DebugOptions &options);

/// In a terminal, returns only if gdb cannot be started.
int debug_program(const DebugOptions &options, const std::vector<std::string> &command);

} // namespace runnel::cli
