#include "check.h"

#include "check/report/suppressions.h"
#include "check_output.h"
#include "run.h"
#include "support/check_options.h"
#include "support/child.h"
#include "support/error.h"
#include "support/files.h"
#include "support/log.h"
#include "support/rank.h"
#include "support/settings.h"
#include "support/text.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace runnel::cli {
namespace {

void set(const Setting &setting, const std::string &value) { setenv(setting.name, value.c_str(), 1); }

/// Options add to what the environment says. Throws for whatever the driver would only warn of.
void apply(const CheckOptions &options) {
  if (!options.checks.empty() || !settings::check.enabled())
    set(settings::check, options.checks.empty() ? "all" : options.checks);
  require(check::Checks::parse(settings::check.text()).any(), CL_INVALID_VALUE, "'{}' turns no check on",
          settings::check.text());

  std::string limits(settings::check_limits.text());
  for (const auto &[name, value] :
       {std::pair("group", options.group_size), {"local", options.local_memory}, {"constant", options.constant_memory}})
    if (!value.empty()) limits += fmt::format(",{}={}", name, value);
  check::Limits::parse(limits);
  if (!limits.empty()) set(settings::check_limits, limits);

  const std::string suppressions =
      options.suppressions.empty() ? std::string(settings::check_suppressions.text()) : options.suppressions;
  if (suppressions.empty()) return;
  check::Suppressions::read(suppressions);
  set(settings::check_suppressions, std::filesystem::absolute(suppressions)); // The program may change its folder.
}

void write_file(const std::string &path, const std::string &text, std::ios::openmode mode = std::ios::trunc) {
  if (!path.empty() && !(std::ofstream(path, mode) << text << std::flush))
    fail(CL_INVALID_VALUE, "cannot write {}: {}", path, std::strerror(errno));
}

/// Where the reports go besides stderr. Each is empty if it is not wanted.
struct Outputs {
  std::string log, json, sarif;

  void write(const std::string &reports) const {
    write_file(log, (std::ostringstream() << std::ifstream(reports).rdbuf()).str(), std::ios::app);
    if (!json.empty()) write_file(json, CheckLog(reports).to_json());
    if (!sarif.empty()) write_file(sarif, CheckLog(reports).to_sarif());
  }

  /// The files of a rank that this process has started or is, other than those that `this` names.
  Outputs besides_for_rank(unsigned rank) const {
    const auto other = [&](const std::string &path) {
      const std::string own = path_for_rank(path, rank);
      return own == path ? "" : own;
    };
    return {other(log), other(json), other(sarif)};
  }
};

} // namespace

int check_program(const CheckOptions &options, std::vector<std::string> command) {
  apply(options);
  // Ranks may share a log, to which they append, but not a file that each would write whole.
  const Outputs outputs{std::string(settings::check_log.text()), path_for_this_rank(options.json),
                        path_for_this_rank(options.sarif)};
  for (const std::string &output : {outputs.json, outputs.sarif}) write_file(output, "", std::ios::app);
  prepare_for_source_lines();
  const ScratchFolder folder;
  const std::string reports = folder.path() / "log";
  set(settings::check_log, reports);

  const Ending ending = run_to_end(std::move(command));
  if (ending.signal) warn("the program was ended by a signal: {}", strsignal(ending.signal));
  for (const auto &file : std::filesystem::directory_iterator(folder.path()))
    if (const auto rank = rank_in_name(file.path().filename().native(), "log"))
      outputs.besides_for_rank(*rank).write(file.path());
  outputs.write(reports);

  const CheckLog log(reports);
  const int status = ending.as_in_a_shell();
  if (!log.error_count()) return status;
  // The program has not summed up by itself: it died, or its children found the errors.
  if (status != check::exit_status)
    fmt::print(stderr, "runnel: the checker found {} in all\n{}", counted(log.error_count(), "error"), log.summary());
  return status ? status : check::exit_status;
}

} // namespace runnel::cli
