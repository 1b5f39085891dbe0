#include "debug.h"

#include "capture/tools.h"
#include "dap/adapter.h"
#include "run.h"
#include "support/check_options.h"
#include "support/child.h"
#include "support/settings.h"

#include <fmt/format.h>

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <system_error>

namespace runnel::cli {
namespace {

// NOLINTBEGIN(clang-diagnostic-c23-extensions)
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char script[] = {
#embed "debug.py"
};
constexpr char editor_script[] = {
#embed "debug_editor.py"
};
// NOLINTEND(clang-diagnostic-c23-extensions)

/// A gdb command that loads a Python module from a file which only gdb has.
std::string load_command(const char *module, std::span<const char> text) {
  const int file = memfd_create(module, 0);
  if (file < 0 || pwrite(file, text.data(), text.size(), 0) != std::ssize(text))
    throw std::system_error(errno, std::generic_category(), "cannot hand gdb its script");
  return fmt::format("python with open({0}) as runnel_script: import sys, types; "
                     "exec(runnel_script.read(), vars(sys.modules.setdefault('{1}', types.ModuleType('{1}'))))",
                     file, module);
}

std::vector<std::string> first_commands(const DebugOptions &options) {
  std::vector<std::string> commands;
  const std::string chosen = fmt::format("work-item {}", fmt::join(options.work_item, " "));
  for (const std::string &place : options.breakpoints) {
    const bool is_line = !place.empty() && place.find_first_not_of("0123456789") == std::string::npos;
    commands.push_back(fmt::format("{} {}{}", options.work_item.empty() ? "kernel-break" : chosen + " at",
                                   is_line ? "program.cl:" : "", place));
  }
  if (commands.empty() && !options.work_item.empty()) commands.push_back(chosen);
  return commands;
}

} // namespace

std::vector<std::string> take_replay(DebugOptions &options) {
  std::vector<std::string> &words = options.for_gdb;
  auto name = std::ranges::find_if(words, capture::is_recording);
  if (words.size() == 1 && !words[0].starts_with('-')) name = words.begin();
  if (name == words.end()) return {};
  std::vector<std::string> command = capture::replay_command(*name, options.checks.has_value());
  words.erase(name);
  return command;
}

int debug_program(const DebugOptions &options, const std::vector<std::string> &command) {
  prepare_for_source_lines();
  setenv(settings::build_options.name, fmt::format("{} -g", settings::build_options.text()).c_str(), 1);
  // A leak is found when the program has ended, and there is nothing to stop.
  const std::string checks = options.checks.value_or("all,-leaks");
  setenv(settings::check.name, checks == "none" ? "0" : checks.c_str(), options.checks.has_value());
  check::Checks::parse(settings::check.text()); // Throws for a list that the driver would only warn of.

  std::vector<std::string> words{options.gdb, "-quiet"};
  for (const std::string &setting :
       {std::string("set breakpoint pending on"), std::string("set print thread-events off"),
        std::string("set filename-display basename"), std::string("set print frame-arguments all"),
        load_command("debug", script)})
    words.insert(words.end(), {"-iex", setting});
  if (options.serves_editor)
    words.insert(words.end(), {"--interpreter=dap", "-iex", load_command("debug_editor", editor_script)});
  for (const std::string &first : first_commands(options)) words.insert(words.end(), {"-ex", first});
  words.insert(words.end(), options.for_gdb.begin(), options.for_gdb.end());
  if (options.serves_editor) return dap::serve(words, command);
  words.emplace_back("--args");
  words.insert(words.end(), command.begin(), command.end());
  return become(std::move(words));
}

} // namespace runnel::cli
