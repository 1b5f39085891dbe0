// Declares every option, and hands each subcommand to its own file. No other includes CLI11, which is slow to compile.
#include "analyze.h"
#include "capture/record/session.h"
#include "capture/tools.h"
#include "check.h"
#include "completion.h"
#include "debug.h"
#include "devices.h"
#include "doctor/doctor.h"
#include "driver.h"
#include "help.h"
#include "profile/profile.h"
#include "reduce/reduce.h"
#include "run.h"
#include "support/log.h"
#include "support/settings.h"

#include <CLI/CLI.hpp>

#include <span>

namespace runnel::cli {
namespace {

constexpr int usage_error = 2;
using Words = std::vector<std::string>;

const Page &page_of(const CLI::App &tool) { return cli::page_of(tool.get_parent() ? tool.get_name() : ""); }

std::string help_of(const CLI::App *tool, const std::string &, CLI::AppFormatMode) {
  Entries options;
  for (const CLI::Option *option : tool->get_options(&CLI::Option::nonpositional)) {
    std::string term, meaning = option->get_description();
    for (const std::string &name : option->get_snames()) term += "-" + name + ", ";
    term += "--" + option->get_lnames().at(0);
    if (option->get_expected_max()) term += " " + option->get_option_text();
    if (!option->get_default_str().empty()) meaning += " (default: " + option->get_default_str() + ")";
    options.push_back({term, meaning});
  }
  return page_of(*tool).help(options);
}

void expect(bool holds, const char *complaint) {
  if (!holds) throw CLI::ValidationError(complaint);
}

/// `value_name` is FILE, DIR or the like, or choices with | between them. The completion scripts go by it.
CLI::Option *add(CLI::App *tool, const char *name, const char *value_name, auto &value, const std::string &help) {
  CLI::Option *option = tool->add_option(name, value, help)->option_text(value_name)->allow_extra_args(false);
  const Words choices = CLI::detail::split(value_name, '|');
  return choices.size() > 1 ? option->check(CLI::IsMember(choices)) : option;
}

CLI::Option *add_flag(CLI::App *tool, const char *name, const char *help) {
  return tool->add_flag(name)->description(help);
}

void add_launch(CLI::App *tool, uint64_t &launch, const char *help) {
  add(tool, "--launch", "N", launch, help)->check(CLI::Range(int64_t{1}, INT64_MAX));
}

void add_timeout(CLI::App *tool, double &seconds, const char *help = "How long one launch may take") {
  add(tool, "--timeout", "SECONDS", seconds, help)->check(CLI::Range(0.001, 1e6))->capture_default_str();
}

/// The words in the order that CLI11 wants. `--local-size 8 8` becomes `--local-size 8,8`, and no file is swallowed.
Words with_sizes_joined(std::span<char *> words) {
  const auto is_number = [](std::string_view word) {
    return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
  };
  Words joined;
  for (const char *word : words) {
    const size_t count = joined.size();
    if (count >= 2 && (joined[count - 2] == "--local-size" || joined[count - 2] == "--work-item") && is_number(word))
      joined.back().append(",").append(word);
    else
      joined.emplace_back(word);
  }
  std::ranges::reverse(joined);
  return joined;
}

class CommandLine {
public:
  CommandLine() {
    app_.set_help_flag("-h,--help", "Print this help");
    app_.set_version_flag("--version", "runnel " RUNNEL_VERSION, "Print the version");
    app_.formatter_fn(help_of)->require_subcommand(0, 1);
    add_small_tools();
    add_check();
    add_debug();
    add_profile();
    add_analyze();
    add_layout();
    add_clangd();
    add_record();
    add_replay();
    add_diff();
    add_extract();
    add_reduce();
  }

  int run(int count, char **words) {
    // CLI11 would take a program's arguments apart, so it never sees what follows "--".
    char **const end = words + count, **const divider = std::find(words, end, std::string_view("--"));
    program_.assign(divider + (divider != end), end);
    try {
      app_.parse(with_sizes_joined({words + 1, divider}));
    } catch (const CLI::ParseError &error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      const Page &page = page_of(app_.get_subcommands().empty() ? app_ : *app_.get_subcommands()[0]);
      warn("{}\n{}`runnel help{}{}` says more.", error.what(), page.usage(), *page.name ? " " : "", page.name);
      return usage_error;
    }
    if (!app_.get_subcommands().empty()) return status_;
    std::cerr << app_.help();
    return usage_error;
  }

private:
  CLI::App *add_tool(const char *name) { return app_.add_subcommand(name, cli::page_of(name).summary); }
  /// `action` gives the exit status, and throws what the user should be told.
  void on(CLI::App *tool, const std::function<int()> &action) {
    tool->callback([this, action] { status_ = action(); });
  }
  void expect_program() const {
    expect(!program_.empty() && !app_.remaining_size(true), "the program, and nothing but the program, follows --");
  }
  void expect_no_program() const { expect(program_.empty(), "this command takes nothing after --"); }

  void add_small_tools() {
    on(add_tool("devices"), [this] { return expect_no_program(), list_devices(); });
    on(add_tool("run")->allow_extras(), [this] { return expect_program(), run_program(program_); });

    CLI::App *tool = add_tool("doctor");
    add_timeout(tool, doctor_seconds_, "How long a driver may take to load");
    on(tool, [this] { return expect_no_program(), run_doctor(doctor_seconds_); });

    tool = add_tool("completion");
    add(tool, "SHELL", "bash|zsh|fish", subject_, "")->required();
    on(tool, [this] { return expect_no_program(), print_completion(subject_); });

    tool = add_tool("help");
    tool->add_option("COMMAND", subject_);
    on(tool, [this] {
      expect(std::ranges::count(pages(), subject_, &Page::name), "there is no such command");
      std::cout << help_of(subject_.empty() ? &app_ : app_.get_subcommand(subject_), "", {});
      return 0;
    });
  }

  void add_check() {
    CLI::App *tool = add_tool("check");
    add(tool, "--checks", "LIST", check_.checks,
        fmt::format("The checks to run: {}. With a minus, as in all,-leaks, one is left out (default: all)",
                    settings::check.values));
    add(tool, "--suppressions", "FILE", check_.suppressions, "Leave out the reports that its KIND:PATTERN lines match");
    add(tool, "--json", "FILE", check_.json, "Write the reports here too, as JSON");
    add(tool, "--sarif", "FILE", check_.sarif, "Write the reports here too, as SARIF 2.1.0");
    add(tool, "--max-group-size", "N", check_.group_size, "Allow no more work-items in a group, as a GPU would");
    add(tool, "--local-memory", "BYTES", check_.local_memory, "Allow no more local memory, such as 32K");
    add(tool, "--constant-memory", "BYTES", check_.constant_memory, "Allow no more constant memory, such as 64K");
    tool->add_option("RECORDING", subject_);
    on(tool, [this] {
      expect(program_.empty() != subject_.empty(), "name either a program, after --, or a recording");
      check_.of_recording = program_.empty();
      return check_program(check_, program_.empty() ? capture::replay_command(subject_, true) : program_);
    });
  }

  void add_debug() {
    CLI::App *tool = add_tool("debug")->allow_extras();
    add(tool, "--break", "PLACE", debug_.breakpoints,
        "Stop at a kernel, a function, a line of the source or FILE:LINE. May be repeated");
    add(tool, "--work-item", "X[,Y[,Z]]", debug_.work_item, "Stop only in the work-item with this global id")
        ->delimiter(',');
    add(tool, "--checks", "LIST", debug_.checks,
        "Stop at the reports of these checks: a list as for `runnel check`, or none (default: all,-leaks)");
    add(tool, "--gdb", "FILE", debug_.gdb, "The gdb to run")->capture_default_str();
    tool->add_flag("--dap", debug_.serves_editor,
                   "Serve an editor on standard input and output, by the Debug Adapter Protocol");
    on(tool, [=, this] {
      expect(debug_.work_item.size() <= 3, "an id has at most three numbers");
      debug_.for_gdb = tool->remaining();
      if (program_.empty()) program_ = take_replay(debug_);
      expect(!program_.empty() || debug_.serves_editor, "name either a program, after --, or a recording");
      return debug_program(debug_, program_);
    });
  }

  void add_profile() {
    CLI::App *tool = add_tool("profile")->allow_extras();
    add(tool, "-o,--output", "FILE", profile_.text, "Write the report here, and not to standard error");
    add(tool, "--html", "FILE", profile_.html, "Write a page with the source too");
    add(tool, "--timeline", "FILE.json", profile_.timeline, "Write a timeline that Perfetto opens");
    on(tool, [this] { return expect_program(), profile_program(profile_, program_); });
  }

  /// CLI11 knows no build option, and so leaves those, and the files, in order.
  CLI::App *add_analyser(const char *name) {
    CLI::App *tool = add_tool(name)->allow_extras();
    add(tool, "--options", "TEXT", request_.option_text, "Build options, as one string");
    add(tool, "-o,--output", "FILE", output_, "Write here, and not to standard output");
    return tool;
  }

  Words analysed_files(const CLI::App *tool) {
    Words words = tool->remaining();
    words.insert(words.end(), program_.begin(), program_.end());
    return take_build_options(words, request_);
  }

  void add_analyze() {
    using enum analysis::Output;
    CLI::App *tool = add_analyser("analyze");
    add(tool, "--target", "NAME", request_.target,
        "A CPU or a GPU: znver4, x86-64-v3, neoverse-v2, sm_90, gfx1100... (default: host)");
    add(tool, "--kernel", "NAME", request_.only, "Only this kernel");
    add(tool, "--local-size", "X[,Y[,Z]]", request_.local_size, "Compile for groups of this size")
        ->delimiter(',')
        ->check(CLI::Range(1, 8192));
    CLI::Option *code = add(tool, "--emit", "asm|ir", emit_, "Write only the assembly, or the final LLVM IR");
    CLI::Option *json =
        add(tool, "--json", "[FILE]", subject_, "Write the report as JSON")->expected(0, 1)->excludes(code);
    CLI::Option *html = add(tool, "--html", "[FILE]", subject_, "Write a page with source and assembly side by side")
                            ->expected(0, 1)
                            ->excludes(code, json);
    CLI::Option *list = add_flag(tool, "--list-targets", "List the targets");
    on(tool, [=, this] {
      Words files = analysed_files(tool);
      expect(request_.local_size.size() <= 3, "a size has at most three numbers");
      // As in `--json FILE.cl`.
      if (!subject_.empty() && (files.empty() || subject_.ends_with(".cl") || subject_.ends_with(".spv")))
        files.push_back(std::exchange(subject_, {}));
      expect(files.size() == !*list, *list ? "--list-targets takes no file" : "name one file");
      request_.output = *list ? Targets : *json ? Json : *html ? Html : emit_ == "asm" ? Assembly : *code ? Ir : Report;
      if (!*list) request_.file = files[0];
      return ask_analyser(request_, subject_.empty() ? output_ : subject_);
    });
  }

  void add_layout() {
    CLI::App *tool = add_analyser("layout");
    add(tool, "--host", "FILE", request_.host_header, "The host's header, in place of HOST.h");
    add(tool, "--struct", "NAME", request_.only,
        "Only this struct. DEVICE_NAME=HOST_NAME pairs two that are named differently");
    CLI::Option *json = add_flag(tool, "--json", "Write JSON");
    on(tool, [=, this] {
      Words files = analysed_files(tool);
      if (!request_.host_header.empty()) files.push_back(request_.host_header);
      expect(files.size() == 1 || files.size() == 2, "name one file of kernels, and at most one header");
      files.resize(2);
      request_.output = *json ? analysis::Output::LayoutJson : analysis::Output::Layout;
      request_.file = files[0];
      request_.host_header = files[1];
      return ask_analyser(request_, output_);
    });
  }

  void add_clangd() {
    CLI::App *tool = add_tool("clangd")->allow_extras();
    on(tool, [=, this] {
      expect(analysed_files(tool).empty(), "this command takes only build options");
      request_.output = analysis::Output::Clangd;
      request_.file = own_prefix() / "share/runnel/editors/clangd/runnel.h";
      return ask_analyser(request_, "");
    });
  }

  void add_record() {
    using Results = capture::RecordRequest::Results;
    CLI::App *tool = add_tool("record")->allow_extras();
    add(tool, "-o,--output", "FILE", record_.path, "The recording to write")->required();
    add(tool, "--on", "DEVICE", subject_,
        "Show the program only this device's driver (default: those installed, or else Runnel)");
    add(tool, "--results", "first|all|none", results_,
        "The launches whose results are kept, besides what the program reads")
        ->capture_default_str();
    tool->add_flag("--use-binary-caches", record_.use_binary_caches,
                   "Let the program find binaries that it cached earlier, which replay only on the same driver");
    on(tool, [this] {
      expect_program();
      expect(!record_.path.empty(), "the recording needs a name");
      record_.results = results_ == "all" ? Results::All : results_ == "none" ? Results::None : Results::First;
      lend_loader();
      capture::select_for_children(subject_);
      return capture::record_command(record_, program_);
    });
  }

  /// A command that reads a recording. `trouble` is its status if it cannot do its work.
  template <class Options>
  CLI::App *add_reader(const char *name, Options &options, int (*action)(const Options &), int trouble) {
    CLI::App *tool = add_tool(name);
    tool->add_option("RECORDING", options.recording);
    on(tool, [=, this, &options] {
      expect_no_program();
      expect(!options.recording.empty() || replay_.list_devices, "name a recording");
      try {
        return action(options);
      } catch (const std::bad_alloc &) {
        warn("out of memory: {} is too large for this process", options.recording);
      } catch (const std::exception &error) {
        write_to_stderr(error.what());
      }
      return trouble;
    });
    return tool;
  }

  void add_replay() {
    CLI::App *tool = add_reader("replay", replay_, capture::replay, 1);
    add(tool, "--on", "DEVICE", replay_.device, "Where to run it (default: the recorded device, or else the first)");
    add_launch(tool, replay_.launch, "Time only this launch, counted from 1, and stop after it");
    add(tool, "--timeline", "FILE.json", replay_.timeline, "Write a timeline that Perfetto opens");
    tool->add_flag("--list", replay_.list_launches, "List the launches, and run nothing");
    tool->add_flag("--list-devices", replay_.list_devices, "List the devices that --on can name");
  }

  void add_diff() {
    CLI::App *tool = add_reader("diff", diff_, capture::diff, 2);
    add(tool, "--on", "DEVICE", diff_.devices,
        "A side of the comparison. May be repeated (default: the recorded device, or else the first)");
    add(tool, "--launches", "N[-M]", diff_.launches, "Compare only these launches. N- goes on to the end");
    add(tool, "--tolerance", "FRACTION", diff_.tolerance.relative,
        "Take floating-point values for equal if they are this near, such as 1e-4")
        ->check(CLI::Range(0.0, 1.0));
    add(tool, "--absolute-tolerance", "NUMBER", diff_.tolerance.absolute,
        "Take any numbers for equal if they are this near")
        ->check(CLI::Range(0.0, 1e300));
    tool->add_flag("--thorough", diff_.thorough,
                   "Check every launch in full and weigh every difference, however long it takes");
    add_timeout(tool, diff_.timeout);
  }

  void add_extract() {
    CLI::App *tool = add_reader("extract", extract_, capture::extract, 1);
    add(tool, "--on", "DEVICE", extract_.device,
        "The device that fails (default: the recorded device, or else the first)");
    add_launch(tool, extract_.launch, "The launch, counted from 1 (default: the first that fails on the device)");
    add(tool, "-o,--output", "PATH", extract_.output, "A folder for reproducer.c, or a name that ends in .c")
        ->capture_default_str();
    tool->add_flag("--whole", extract_.whole, "Keep all work-groups and data");
    add_timeout(tool, extract_.timeout);
  }

  void add_reduce() {
    CLI::App *tool = add_reader("reduce", reduce_, reduce::reduce, 1);
    add(tool, "--on", "DEVICE", reduce_.devices,
        "A side of the comparison. May be repeated (default: the recorded device, or else the first)");
    add_launch(tool, reduce_.launch, "The launch, counted from 1 (default: the first that differs)");
    add(tool, "-o,--output", "DIR", reduce_.output, "The folder for the results")->capture_default_str();
    add(tool, "--time-limit", "SECONDS", reduce_.time_limit, "Stop with the best result after reducing for this long")
        ->check(CLI::Range(0.001, 1e9));
    add_timeout(tool, reduce_.timeout, "After how long a launch or a build counts as hung");
  }

  CLI::App app_{"", "runnel"};
  Words program_; ///< What follows "--".
  int status_ = 0;

  // Only one command runs, so they can share these.
  std::string subject_, output_, emit_, results_ = "first";
  double doctor_seconds_ = 20;
  CheckOptions check_;
  DebugOptions debug_;
  ProfileOptions profile_;
  analysis::Request request_;
  capture::RecordRequest record_;
  capture::ReplayOptions replay_;
  capture::DiffOptions diff_;
  capture::ExtractOptions extract_;
  reduce::Options reduce_;
};

} // namespace
} // namespace runnel::cli

int main(int count, char **words) {
  try {
    return runnel::cli::CommandLine().run(count, words);
  } catch (const std::exception &error) {
    runnel::write_to_stderr(error.what());
    return 1;
  }
}
