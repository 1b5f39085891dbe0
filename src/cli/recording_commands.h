// The subcommands for recordings. Only main.cpp includes this, for the sake of CLI11.
#pragma once

#include "capture/record/session.h"
#include "capture/tools.h"
#include "support/log.h"

#include <CLI/CLI.hpp>

namespace runnel::cli {

/// Takes the name of a recording out of words that are otherwise another program's options, and gives the command that
/// replays it. A lone word counts as one whatever it holds, so that the user learns what is wrong with it.
inline std::vector<std::string> take_replay(std::vector<std::string> &words, bool for_checker) {
  auto name = std::ranges::find_if(words, capture::is_recording);
  if (words.size() == 1 && !words[0].starts_with('-')) name = words.begin();
  if (name == words.end()) return {};
  std::vector<std::string> command = capture::replay_command(*name, for_checker);
  words.erase(name);
  return command;
}

class RecordingCommands {
public:
  /// `command` is what follows "--".
  RecordingCommands(CLI::App &app, const std::vector<std::string> &command, int &status)
      : app_(app), command_(command), status_(status) {
    add_record();
    add_replay();
    add_diff();
    add_extract();
  }

private:
  static constexpr const char *device_help =
      "An index or part of a platform's or device's name, the path of an .icd file, or 'reference'";

  template <class Options>
  CLI::App *add(const char *name, const char *help, Options &options, int (*run)(const Options &), int trouble) {
    CLI::App *const tool = app_.add_subcommand(name, help);
    tool->add_option("FILE", options.recording, "A recording. To replay it runs its code");
    return tool->callback([=, this, &options] {
      if (!command_.empty()) throw CLI::ExtrasError(command_);
      if (options.recording.empty() && !replay_.list_devices) throw CLI::RequiredError("FILE");
      status_ = trouble;
      try {
        status_ = run(options);
      } catch (const std::bad_alloc &) {
        warn("out of memory: {} is too large for this process", options.recording);
      } catch (const std::exception &error) {
        write_to_stderr(error.what());
      }
    });
  }

  static void add_launch(CLI::App *tool, uint64_t &launch, const char *help) {
    tool->add_option("--launch", launch, help)
        ->type_name("N")
        ->check(CLI::Range(int64_t{1}, INT64_MAX).description(""));
  }

  static void add_timeout(CLI::App *tool, double &seconds) {
    tool->add_option("--timeout", seconds, "How long one launch may take")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e6).description(""))
        ->capture_default_str();
  }

  void add_record() {
    CLI::App *const tool = app_.add_subcommand(
        "record", "Record a program's OpenCL work, on any driver: runnel record -o FILE -- PROGRAM [ARGUMENT...]");
    tool->add_option("-o,--output", record_.path, "The recording, which will hold the program's sources and data")
        ->type_name("FILE")
        ->required();
    tool->add_option("--on", record_device_, "Show the program only the driver of this device")->type_name("DEVICE");
    tool->add_option("--results", results_, "The launches whose results are kept besides what the program reads")
        ->check(CLI::IsMember({"first", "all", "none"}))
        ->capture_default_str();
    tool->add_flag("--use-binary-caches", record_.use_binary_caches,
                   "Let the program find binaries that it cached earlier, which replay only on the same driver");
    tool->allow_extras()->callback([this] {
      if (command_.empty() || record_.path.empty() || app_.remaining_size(true))
        throw CLI::ValidationError("Usage", "runnel record -o FILE -- PROGRAM [ARGUMENT...]");
      using Results = capture::RecordRequest::Results;
      record_.results = results_ == "all" ? Results::All : results_ == "none" ? Results::None : Results::First;
      capture::select_for_children(record_device_);
      status_ = capture::record_command(record_, command_);
    });
  }

  void add_replay() {
    CLI::App *const tool = add("replay", "Run a recording again, and time its kernels", replay_, capture::replay, 1);
    tool->add_option("--on", replay_.device, device_help)->type_name("DEVICE");
    add_launch(tool, replay_.launch, "Time only this launch, counted from 1, and stop after it");
    tool->add_option("--timeline", replay_.timeline, "Write a timeline that Perfetto opens")->type_name("FILE.json");
    tool->add_flag("--list", replay_.list_launches, "List the launches, and run nothing");
    tool->add_flag("--list-devices", replay_.list_devices, "List the devices that --on can name");
  }

  void add_diff() {
    CLI::App *const tool = add(
        "diff", "Compare drivers on a recording, or one with the recorded results, and say whose fault a difference is",
        diff_, capture::diff, 2);
    tool->add_option("--on", diff_.devices, device_help)->type_name("DEVICE")->allow_extra_args(false);
    add_timeout(tool, diff_.timeout);
  }

  void add_extract() {
    CLI::App *const tool = add("extract", "Write one launch of a recording as a small standalone C program", extract_,
                               capture::extract, 1);
    tool->add_option("--on", extract_.device, device_help)->type_name("DEVICE");
    add_launch(tool, extract_.launch, "The launch, counted from 1 (default: the first that fails on the device)");
    tool->add_option("-o,--output", extract_.output, "A folder for reproducer.c, or a name that ends in .c")
        ->type_name("PATH")
        ->capture_default_str();
    tool->add_flag("--whole", extract_.whole, "Keep all work-groups and data");
    add_timeout(tool, extract_.timeout);
  }

  CLI::App &app_;
  const std::vector<std::string> &command_;
  int &status_;
  capture::RecordRequest record_;
  std::string record_device_, results_ = "first";
  capture::ReplayOptions replay_;
  capture::DiffOptions diff_;
  capture::ExtractOptions extract_;
};

} // namespace runnel::cli
