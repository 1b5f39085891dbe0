#include "worker.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <map>
#include <optional>
#include <sstream>
#include <system_error>

namespace runnel::random_kernels {
namespace {

bool send_message(int socket, const std::string &message) {
  const uint64_t size = message.size();
  return send(socket, &size, sizeof size, MSG_NOSIGNAL) == sizeof size &&
         send(socket, message.data(), size, MSG_NOSIGNAL) == static_cast<ssize_t>(size);
}

std::optional<std::string> receive_message(int socket) {
  uint64_t size = 0;
  if (recv(socket, &size, sizeof size, MSG_WAITALL) != sizeof size) return std::nullopt;
  std::string message(size, '\0');
  if (recv(socket, message.data(), size, MSG_WAITALL) != static_cast<ssize_t>(size)) return std::nullopt;
  return message;
}

std::vector<std::string> environment_for(const Configuration &configuration) {
  std::map<std::string, std::string> entries;
  const auto set = [&](const std::string &entry) { entries[entry.substr(0, entry.find('='))] = entry; };
  set("RUNNEL_THREADS=2");
  set("RUNNEL_CACHE_SIZE=0");
  for (char **entry = environ; *entry; ++entry) set(*entry);
  entries.erase("OCL_ICD_FILENAMES");
  set("OCL_ICD_VENDORS=" + configuration.vendors + "/");
  std::istringstream settings(configuration.settings == "default" ? "" : configuration.settings);
  for (std::string setting; std::getline(settings, setting, ',');) set(setting);
  std::vector<std::string> environment;
  environment.reserve(entries.size());
  for (const auto &[name, entry] : entries) environment.push_back(entry);
  return environment;
}

} // namespace

Worker::Worker(Configuration configuration, int timeout_seconds)
    : configuration_(std::move(configuration)), timeout_seconds_(timeout_seconds) {}

Worker::~Worker() {
  if (process_) stop();
}

void Worker::start() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  socket_ = ends[0];
  const timeval timeout{timeout_seconds_, 0};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);

  std::vector<std::string> environment = environment_for(configuration_);
  std::vector<char *> entries(environment.size() + 1);
  for (size_t i = 0; i < environment.size(); ++i) entries[i] = environment[i].data();
  std::string program = "/proc/self/exe", flag = option;
  char *const arguments[] = {program.data(), flag.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  const int error = posix_spawn(&process_, program.c_str(), &actions, nullptr, arguments, entries.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error) throw std::system_error(error, std::generic_category(), "starting a worker");
}

int Worker::stop() {
  kill(process_, SIGKILL);
  int status = 0;
  waitpid(process_, &status, 0);
  close(socket_);
  process_ = 0;
  return status;
}

Outcome Worker::run(uint64_t seed, const Cuts &cuts) {
  if (!process_) start();
  std::string request = std::to_string(seed);
  for (const int cut : cuts) request += fmt::format(" {}", cut);
  errno = 0;
  if (const auto reply = send_message(socket_, request) ? receive_message(socket_) : std::nullopt)
    return {static_cast<Outcome::Status>(reply->front()), reply->substr(1)};
  const bool timed_out = errno == EAGAIN;
  const int status = stop();
  if (timed_out) return {Outcome::Failed, fmt::format("no answer in {} s", timeout_seconds_)};
  return {Outcome::Failed, WIFSIGNALED(status) ? fmt::format("it crashed: {}", strsignal(WTERMSIG(status)))
                                               : fmt::format("it exited with status {}", WEXITSTATUS(status))};
}

int Worker::serve() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  while (const auto request = receive_message(STDIN_FILENO)) {
    std::istringstream words(*request);
    uint64_t seed = 0;
    words >> seed;
    Cuts cuts;
    for (int cut = 0; words >> cut;) cuts.insert(cut);
    const Outcome outcome = execute(generate(seed), cuts);
    if (!send_message(STDIN_FILENO, static_cast<char>(outcome.status) + outcome.data)) return 1;
  }
  return 0;
}

} // namespace runnel::random_kernels
