#include "check.h"

#include "check/options.h"
#include "check/report/suppressions.h"
#include "check_output.h"
#include "run.h"
#include "support/error.h"
#include "support/log.h"
#include "support/settings.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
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

/// The file to which all of the program's processes append their reports.
class SharedLog {
public:
  SharedLog() {
    const int file = mkstemp(path_.data());
    require(file >= 0, CL_INVALID_VALUE, "cannot make {}: {}", path_, std::strerror(errno));
    close(file);
    set(settings::check_log, path_);
  }
  SharedLog(const SharedLog &) = delete;
  ~SharedLog() { unlink(path_.c_str()); }

  const std::string &path() const { return path_; }
  /// To whoever asked this process for a log.
  void hand_on() const {
    write_file(outer_, (std::ostringstream() << std::ifstream(path_).rdbuf()).str(), std::ios::app);
  }

private:
  std::string outer_{settings::check_log.text()};
  std::string path_ = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "runnel-check-XXXXXX";
};

volatile std::sig_atomic_t running_child = 0;

/// Returns the status as a shell would. This process outlives a signal, so that what was found is still written.
int run_to_end(std::vector<std::string> command) {
  const pid_t child = fork();
  require(child >= 0, CL_INVALID_VALUE, "cannot start {}: {}", command[0], std::strerror(errno));
  if (child == 0) _exit(become(std::move(command)));
  running_child = child;
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t *info, void *) {
    if (info->si_code != SI_KERNEL) kill(running_child, signal); // The terminal signals the child itself.
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(signal, &action, nullptr);
  int status = 0;
  require(waitpid(child, &status, 0) == child, CL_INVALID_VALUE, "cannot wait for {}: {}", command[0],
          std::strerror(errno));
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) std::signal(signal, SIG_DFL);
  if (WIFSIGNALED(status)) warn("the program was ended by a signal: {}", strsignal(WTERMSIG(status)));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace

int check_program(const CheckOptions &options, std::vector<std::string> command) {
  apply(options);
  for (const std::string &output : {options.json, options.sarif}) write_file(output, "", std::ios::app);
  prepare_for_source_lines();
  const SharedLog shared;
  const int status = run_to_end(std::move(command));
  const CheckLog log(shared.path());
  shared.hand_on();
  write_file(options.json, log.to_json());
  write_file(options.sarif, log.to_sarif());
  if (!log.error_count()) return status;
  // The program has not summed up by itself: it died, or its children found the errors.
  if (status != check::exit_status)
    fmt::print(stderr, "runnel: the checker found {} error{} in all\n{}", log.error_count(),
               log.error_count() == 1 ? "" : "s", log.summary());
  return status ? status : check::exit_status;
}

} // namespace runnel::cli
