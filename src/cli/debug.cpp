#include "debug.h"

#include "run.h"
#include "support/settings.h"

#include <fmt/format.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace runnel::cli {
namespace {

// NOLINTBEGIN(clang-diagnostic-c23-extensions)
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char script[] = {
#embed "debug.py"
};
// NOLINTEND(clang-diagnostic-c23-extensions)

/// A gdb command that runs the script from a file which only gdb has.
std::string script_command() {
  const int file = memfd_create("runnel-debug.py", 0);
  if (file < 0 || pwrite(file, script, sizeof script, 0) != sizeof script)
    throw std::system_error(errno, std::generic_category(), "cannot hand gdb its script");
  return fmt::format("python with open({}) as runnel_script: exec(runnel_script.read(), {{}})", file);
}

/// "3,1" gives " if get_global_id(0) == 3 && get_global_id(1) == 1 && get_global_id(2) == 0".
std::string condition_for(std::vector<uint64_t> id) {
  if (id.empty()) return {};
  id.resize(3);
  return fmt::format(" if get_global_id(0) == {} && get_global_id(1) == {} && get_global_id(2) == {}", id[0], id[1],
                     id[2]);
}

std::vector<std::string> first_commands(const DebugOptions &options) {
  std::vector<std::string> commands;
  for (const std::string &place : options.breakpoints) {
    const bool is_line = !place.empty() && place.find_first_not_of("0123456789") == std::string::npos;
    commands.push_back(fmt::format("break {}{}{}", is_line ? "program.cl:" : "", place, condition_for(options.work_item)));
  }
  if (commands.empty() && !options.work_item.empty())
    commands.push_back(fmt::format("work-item {}", fmt::join(options.work_item, " ")));
  return commands;
}

} // namespace

int debug_program(const DebugOptions &options, const std::vector<std::string> &command) {
  prepare_for_source_lines();
  setenv(settings::build_options.name, fmt::format("{} -g", settings::build_options.text()).c_str(), 1);
  if (options.checks) setenv(settings::check.name, options.checks->c_str(), 1);

  std::vector<std::string> words{"gdb", "-quiet"};
  for (const std::string &setting : {std::string("set breakpoint pending on"), std::string("set print thread-events off"),
                                     std::string("set filename-display basename"), script_command()})
    words.insert(words.end(), {"-iex", setting});
  for (const std::string &first : first_commands(options)) words.insert(words.end(), {"-ex", first});
  words.insert(words.end(), options.for_gdb.begin(), options.for_gdb.end());
  words.emplace_back("--args");
  words.insert(words.end(), command.begin(), command.end());
  return become(std::move(words));
}

} // namespace runnel::cli
