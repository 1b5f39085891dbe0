#include "capture/compare/worker.h"

#include "capture/format/reader.h"
#include "support/child.h"
#include "support/files.h"
#include "support/system.h"
#include "support/text.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

namespace runnel::capture {
namespace {

constexpr size_t last_words_size = 600;

std::vector<std::string> environment_with(const Environment &changes) {
  std::vector<std::string> variables;
  for (char **entry = environ; *entry; ++entry)
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) variables.emplace_back(*entry);
  for (const auto &[name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

} // namespace

Environment environment_for(const std::string &library, Environment settings) {
  // ocl-icd takes a library in the first variable. Khronos's loader finds no folder there, and so no other driver.
  settings["OCL_ICD_VENDORS"] = library;
  settings["OCL_ICD_FILENAMES"] = installed_file(bridge_name);
  return settings;
}

void Worker::start() {
  ChildSetup child{{installed_file("runnel-replayer"), "serve"},
                   environment_with(environment_for(setup_.library, setup_.environment))};
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    fail(bad_input, "cannot make a socket: {}", std::strerror(errno));
  std::optional<Descriptor> theirs(ends[1]);
  if (socket_ >= 0) close(socket_);
  socket_ = ends[0];
  child.streams.push_back({replayer_socket, ends[1]});
  if (!setup_.shows_output) {
    log_ = fmt::format("{}/{}.log", setup_.opening.folder, static_cast<void *>(this));
    child.streams.insert(child.streams.end(), {{STDOUT_FILENO}, {.number = STDERR_FILENO, .path = log_}});
  }
  try {
    process_ = start_child(std::move(child));
  } catch (const std::system_error &error) {
    throw Error(bad_input, error.what());
  }
  theirs.reset();
  // Crashes are expected here, often many times over.
  const rlimit no_core{};
  prlimit(process_, RLIMIT_CORE, &no_core, nullptr);
  opening_ = !setup_.opening.recording.empty();
  if (opening_) send_message(socket_, Request{.kind = Request::Kind::Open, .opening = setup_.opening});
}

int Worker::stop() {
  int status = 0;
  if (process_) {
    kill(process_, SIGKILL);
    while (waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
  }
  if (socket_ >= 0) close(socket_);
  process_ = 0;
  socket_ = -1;
  return status;
}

Reply Worker::explain_death() {
  const int status = stop();
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    return {Reply::Outcome::Failed, "its process was killed, perhaps for lack of memory"};
  std::string text = WIFSIGNALED(status) ? signal_name(WTERMSIG(status)) : fmt::format("exit {}", WEXITSTATUS(status));
  std::string said = read_file(log_, uint64_t{1} << 20).value_or("");
  said.erase(said.find_last_not_of("\n ") + 1);
  if (!said.empty())
    text += "; it said: " + printable(said.substr(said.size() - std::min(said.size(), last_words_size)));
  return {Reply::Outcome::Crashed, text};
}

void Worker::send(const Request &request) {
  if (!process_) start();
  send_message(socket_, request);
}

double Worker::processor_seconds() const {
  timespec used{};
  if (clockid_t clock{}; clock_getcpuclockid(process_, &clock) == 0) clock_gettime(clock, &used);
  return used.tv_sec + used.tv_nsec / 1e9;
}

Reply Worker::receive_one(double seconds, const Impatience &gives_up) {
  constexpr int nap_milliseconds = 50;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (pollfd ready{socket_, POLLIN}; poll(&ready, 1, nap_milliseconds) <= 0;) {
    if ((seconds > 0 && std::chrono::steady_clock::now() > deadline) || (gives_up && gives_up(processor_seconds()))) {
      stop();
      return {Reply::Outcome::TimedOut, fmt::format("no end within {:.3g} s", seconds)};
    }
  }
  auto reply = receive_message<Reply>(socket_);
  return reply ? std::move(*reply) : explain_death();
}

Reply Worker::receive(double seconds, const Impatience &gives_up) {
  if (std::exchange(opening_, false)) {
    Reply opened = receive_one(0, {});
    if (!opened.done()) {
      stop();
      return {Reply::Outcome::Failed, "it cannot start: " + opened.text};
    }
  }
  return receive_one(seconds, gives_up);
}

} // namespace runnel::capture
