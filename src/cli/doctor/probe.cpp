#include "probe.h"

#include "../icd.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <sstream>
#include <thread>

namespace runnel::cli::doctor {
namespace {

/// A message is one of these, a text and a null character.
enum Message : char { PlatformName = 'p', Library = 'l', DeviceName = 'd', Answer = 'a', Failure = 'f', End = 'e' };

std::vector<std::string> entries_of(const Descriptor &file, char separator) {
  std::string bytes(1 << 20, '\0');
  bytes.resize(std::max<ssize_t>(0, pread(file.number(), bytes.data(), bytes.size(), 0)));
  std::istringstream stream(bytes);
  std::vector<std::string> entries;
  for (std::string entry; std::getline(stream, entry, separator);)
    if (!entry.empty()) entries.push_back(entry);
  return entries;
}

} // namespace

Probe::Probe(double seconds, const std::function<void(Probe &)> &work)
    : seconds_(seconds), messages_(memfd_create("messages", MFD_CLOEXEC)),
      output_(memfd_create("output", MFD_CLOEXEC)) {
  std::signal(SIGCHLD, SIG_DFL);
  std::fflush(nullptr);
  child_ = messages_.is_open() && output_.is_open() ? fork() : -1;
  require(child_ >= 0, CL_OUT_OF_RESOURCES, "cannot start a process: {}", std::strerror(errno));
  if (child_ == 0) run_child(work);
}

// It is not waited for: a process that hangs inside the kernel may never end.
Probe::~Probe() {
  if (child_ > 0) kill(child_, SIGKILL);
}

void Probe::run_child(const std::function<void(Probe &)> &work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output_.number(), stream);
  try {
    work(*this);
    send(End, "");
  } catch (const std::exception &error) {
    send(Failure, error.what());
  }
  _exit(0);
}

void Probe::send(char kind, const std::string &text) const { messages_.write_all(kind + text + '\0'); }

void Probe::answer(const std::string &text) const { send(Answer, text); }

void Probe::describe(const std::vector<cl_platform_id> &platforms) const {
  for (cl_platform_id platform : platforms) {
    send(PlatformName, icd::text(platform, CL_PLATFORM_NAME));
    send(Library, library_of(reinterpret_cast<const void *>(icd::calls_of(platform).clGetDeviceIDs)));
    for (cl_device_id device : icd::devices_of(platform)) send(DeviceName, icd::text(device, CL_DEVICE_NAME));
  }
}

std::optional<int> Probe::await() {
  int status = 0;
  while (waitpid(child_, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() - start_ > std::chrono::duration<double>(seconds_)) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  child_ = 0;
  return status;
}

Outcome Probe::outcome() {
  using enum Outcome::Kind;
  const std::optional<int> status = await();
  Outcome outcome{Hung, fmt::format("hangs: no answer within {:g} s", seconds_)};
  if (status && WIFSIGNALED(*status)) outcome = {Crashed, fmt::format("crashes ({})", strsignal(WTERMSIG(*status)))};
  if (status && WIFEXITED(*status))
    outcome = {Crashed, fmt::format("ends the process (status {})", WEXITSTATUS(*status))};
  for (const std::string &message : entries_of(messages_, '\0')) {
    const std::string text = message.substr(1);
    if (message[0] == PlatformName) outcome.platforms.push_back({text});
    if (message[0] == Library && !outcome.platforms.empty()) outcome.platforms.back().library = text;
    if (message[0] == DeviceName && !outcome.platforms.empty()) outcome.platforms.back().devices.push_back(text);
    if (message[0] == Answer) outcome.answer = text;
    if (message[0] == End || message[0] == Failure) {
      outcome.kind = message[0] == End ? Done : Failed;
      outcome.reason = text;
    }
  }
  outcome.printed = entries_of(output_, '\n');
  return outcome;
}

std::string library_of(const void *code) {
  Dl_info found{};
  std::error_code ignored;
  return dladdr(code, &found) ? std::filesystem::canonical(found.dli_fname, ignored) : "";
}

} // namespace runnel::cli::doctor
