#include "cpu/debug/debugger.h"

#include <fstream>

extern "C" {
/// Written by the debugger, which knows it by this name.
[[gnu::used]] volatile uint64_t runnel_chosen_work_item[3] = {UINT64_MAX, 0, 0};
}

namespace runnel::cpu {
namespace {

bool is_traced() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("TracerPid:")) return line.find_first_of("123456789") != std::string::npos;
  return false;
}

} // namespace

bool wants_debuggable_code(const compiler::CodeOptions &options) {
  return options.debug_info && (!options.optimise || is_traced());
}

bool is_chosen_by_debugger(const std::array<uint64_t, 3> &global_id) {
  for (unsigned d = 0; d < 3; ++d)
    if (runnel_chosen_work_item[d] != global_id[d]) return false;
  return is_traced(); // The stop would end a process that the debugger has left.
}

} // namespace runnel::cpu
