// The command line. This is the only file that includes CLI11, which is slow to compile.
#include "analyze.h"
#include "check.h"
#include "commands.h"
#include "debug.h"
#include "recording_commands.h"
#include "run.h"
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
  static std::string recording;
  check->add_option("FILE", recording, "A recording, in place of -- PROGRAM");
  check->callback([&] {
    if (command.empty() == recording.empty()) throw CLI::ValidationError("Usage", usage);
    status = check_program(options, command.empty() ? capture::replay_command(recording, true) : command);
  });
}

void add_debug(CLI::App &app, const std::vector<std::string> &command, int &status) {
  static DebugOptions options;
  CLI::App *debug =
      app.add_subcommand("debug", "Start gdb, ready for kernels: runnel debug [OPTION...] -- PROGRAM [ARGUMENT...]");
  debug->allow_extras()->footer("A recording may stand in place of -- PROGRAM. Other options, such as -ex COMMAND, -x "
                                "FILE and -batch, go to gdb.");
  debug->add_option("--break", options.breakpoints, "Stop at a kernel, a function, a line of the source or FILE:LINE")
      ->allow_extra_args(false);
  debug->add_option("--work-item", options.work_item, "Stop only in the work-item with this global id: X[,Y[,Z]]")
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false);
  debug
      ->add_option("--checks", options.checks,
                   "Stop at the reports of these checks: a list as for `runnel check`, or none")
      ->type_name("LIST");
  debug->callback([&, debug] {
    options.for_gdb = debug->remaining();
    const auto debugged = command.empty() ? take_replay(options.for_gdb, options.checks.has_value()) : command;
    if (debugged.empty()) throw CLI::ValidationError("Usage", "runnel debug [OPTION...] -- PROGRAM [ARGUMENT...]");
    status = debug_program(options, debugged);
  });
}

/// What `analyze` and `layout` share. CLI11 knows no build option, and so leaves those, and the files, in order.
struct AnalyserWords {
  analysis::Request request;
  std::string output_file;

  CLI::App *add(CLI::App &app, const std::string &name, const std::string &description) {
    CLI::App *tool = app.add_subcommand(name, description)->allow_extras();
    tool->footer("Other options, such as -D, -I and -cl-std=, are build options.");
    tool->add_option("--options", request.option_text, "Build options, as one string");
    tool->add_option("-o,--output", output_file, "Write to this file");
    return tool;
  }

  std::vector<std::string> files(const CLI::App &tool, const std::vector<std::string> &after_divider) {
    std::vector<std::string> words = tool.remaining();
    words.insert(words.end(), after_divider.begin(), after_divider.end());
    return take_build_options(words, request);
  }
};

void add_analyze(CLI::App &app, const std::vector<std::string> &command, int &status) {
  using enum analysis::Output;
  static AnalyserWords words;
  static std::string emit, named;
  static analysis::Request &request = words.request;
  CLI::App *tool =
      words.add(app, "analyze", "Compile a file and report on its kernels: runnel analyze FILE.cl [OPTION...]");
  tool->add_option("--target", request.target, "host (default), an x86 CPU or level, sm_90, gfx1100...");
  tool->add_option("--kernel", request.only, "Only this kernel");
  tool->add_option("--local-size", request.local_size, "Compile for groups of this size: X[,Y[,Z]]")
      ->delimiter(',')
      ->expected(1, 3)
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 8192));
  CLI::Option *code = tool->add_option("--emit", emit, "Write only the code")->check(CLI::IsMember({"asm", "ir"}));
  CLI::Option *json = tool->add_option("--json", named, "Write the report as JSON, to a file if one is named")
                          ->expected(0, 1)
                          ->excludes(code);
  CLI::Option *html =
      tool->add_option("--html", named, "Write a page with source and assembly, to a file if one is named")
          ->expected(0, 1)
          ->excludes(code, json);
  CLI::Option *list = tool->add_flag("--list-targets")->description("List the targets");
  tool->callback([=, &command, &status] {
    std::vector<std::string> files = words.files(*tool, command);
    // As in `--json FILE.cl`.
    if (!named.empty() && (files.empty() || named.ends_with(".cl"))) files.push_back(std::exchange(named, {}));
    if (files.size() != !*list) throw CLI::ValidationError("Usage", "runnel analyze FILE.cl [OPTION...]");
    request.output = *list ? Targets : *json ? Json : *html ? Html : emit == "asm" ? Assembly : *code ? Ir : Report;
    if (!*list) request.file = files[0];
    status = ask_analyser(request, named.empty() ? words.output_file : named);
  });
}

void add_layout(CLI::App &app, const std::vector<std::string> &command, int &status) {
  static AnalyserWords words;
  static analysis::Request &request = words.request;
  CLI::App *tool =
      words.add(app, "layout", "Show structs on the device, and against the host's: runnel layout FILE.cl [HOST.h]");
  tool->add_option("--host", request.host_header, "The host's header, in C or C++");
  tool->add_option("--struct", request.only, "Only this struct: NAME, or DEVICE_NAME=HOST_NAME");
  CLI::Option *json = tool->add_flag("--json")->description("Write JSON");
  tool->callback([=, &command, &status] {
    std::vector<std::string> files = words.files(*tool, command);
    if (!request.host_header.empty()) files.push_back(request.host_header);
    if (files.empty() || files.size() > 2)
      throw CLI::ValidationError("Usage", "runnel layout FILE.cl [HOST.h] [OPTION...]");
    files.resize(2);
    request.output = *json ? analysis::Output::LayoutJson : analysis::Output::Layout;
    request.file = files[0];
    request.host_header = files[1];
    status = ask_analyser(request, words.output_file);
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
  add_analyze(app, command, status);
  add_layout(app, command, status);
  RecordingCommands recordings(app, command, status);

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
