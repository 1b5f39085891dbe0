// The command line. This is the only file that includes CLI11, which is slow to compile.
#include "check.h"
#include "commands.h"
#include "debug.h"
#include "support/log.h"
#include "support/settings.h"

#include <CLI/CLI.hpp>

namespace runnel::cli {
namespace {

constexpr int usage_error = 2;

std::string settings_help() {
  std::string text = "Settings, as environment variables:";
  for (const Setting &setting : settings::all())
    text += fmt::format("\n  {}={}\n      {}", setting.name, setting.values, setting.help);
  return text;
}

void add_check(CLI::App &app, const std::vector<std::string> &command, int &status) {
  static CheckOptions options;
  static constexpr const char *usage = "runnel check [OPTION...] -- PROGRAM [ARGUMENT...]";
  CLI::App *check = app.add_subcommand("check", fmt::format("Find faults in a program's kernels and calls: {}", usage));
  const auto add = [&](const char *name, std::string &value, const char *type, const std::string &help) {
    check->add_option(name, value, help)->type_name(type);
  };
  add("--checks", options.checks, "LIST",
      fmt::format("{} (default: all); -NAME leaves one out", settings::check.values));
  add("--suppressions", options.suppressions, "FILE", "Leave out the reports that its KIND:PATTERN lines match");
  add("--json", options.json, "FILE", "Write the reports here too, as JSON");
  add("--sarif", options.sarif, "FILE", "Write the reports here too, as SARIF 2.1.0");
  add("--max-group-size", options.group_size, "N", "Allow no more work-items in a group, as a GPU would");
  add("--local-memory", options.local_memory, "BYTES", "Allow no more local memory, such as 32K");
  add("--constant-memory", options.constant_memory, "BYTES", "Allow no more constant memory, such as 64K");
  check->callback([&] {
    if (command.empty()) throw CLI::ValidationError("Usage", usage);
    status = check_program(options, command);
  });
}

void add_debug(CLI::App &app, const std::vector<std::string> &command, int &status) {
  static DebugOptions options;
  CLI::App *debug =
      app.add_subcommand("debug", "Start gdb, ready for kernels: runnel debug [OPTION...] -- PROGRAM [ARGUMENT...]");
  debug->allow_extras()->footer("Other options, such as -ex COMMAND, -x FILE and -batch, go to gdb.");
  debug->add_option("--break", options.breakpoints, "Stop at a kernel, a function, a line of the source or FILE:LINE")
      ->allow_extra_args(false);
  debug->add_option("--work-item", options.work_item, "Stop only in the work-item with this global id: X[,Y[,Z]]")
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false);
  debug->callback([&, debug] {
    if (command.empty()) throw CLI::ValidationError("Usage", "runnel debug [OPTION...] -- PROGRAM [ARGUMENT...]");
    options.for_gdb = debug->remaining();
    status = debug_program(options, command);
  });
}

int dispatch(int count, char **words) {
  CLI::App app("Runnel, an OpenCL 3.0 driver.", "runnel");
  app.set_version_flag("--version", "runnel " RUNNEL_VERSION);
  app.footer(settings_help());
  app.require_subcommand(0, 1);
  int status = 0;

  // CLI11 would take a program's arguments apart, so it never sees what follows "--".
  char **const end = words + count, **const divider = std::find(words, end, std::string_view("--"));
  const std::vector<std::string> command(divider + (divider != end), end);
  app.add_subcommand("devices", "List Runnel's devices")->callback([&] {
    if (!command.empty()) throw CLI::ExtrasError(command);
    status = list_devices();
  });
  app.add_subcommand("run", "Run a program with Runnel as its only OpenCL driver: runnel run -- PROGRAM [ARGUMENT...]")
      ->allow_extras()
      ->callback([&] {
        if (command.empty() || app.remaining_size(true))
          throw CLI::ValidationError("Usage", "runnel run -- PROGRAM [ARGUMENT...]");
        status = run_program(command);
      });
  add_check(app, command, status);
  add_debug(app, command, status);

  try {
    app.parse(divider - words, words);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : usage_error;
  }
  if (!app.get_subcommands().empty()) return status;
  std::cerr << app.help();
  return usage_error;
}

} // namespace
} // namespace runnel::cli

int main(int count, char **words) {
  try {
    return runnel::cli::dispatch(count, words);
  } catch (const std::exception &error) {
    runnel::write_to_stderr(error.what());
    return 1;
  }
}
