#include "capture/record/session.h"

#include "capture/format/reader.h"
#include "capture/format/writer.h"
#include "support/log.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace runnel::capture {
namespace {

namespace fs = std::filesystem;

/// The recordings with this name, or this name and a process id, that have a tail.
std::vector<std::string> unfinished_recordings(const fs::path &path) {
  std::vector<std::string> found;
  for (const auto &entry : fs::directory_iterator(path.parent_path())) {
    std::string name = entry.path();
    if (!name.starts_with(path.string()) || !name.ends_with(Tail::suffix)) continue;
    name.resize(name.size() - Tail::suffix.size());
    const size_t own = path.string().size();
    if (name.size() == own || (name[own] == '.' && name.find_first_not_of("0123456789-", own + 1) == name.npos))
      found.push_back(name);
  }
  std::ranges::sort(found);
  return found;
}

enum class Finished : uint8_t { Whole, CutShort, InUse };

Finished finish(const std::string &path, const End &end) {
  bool whole = false;
  if (fs::exists(path)) {
    const File file(path, O_RDWR);
    if (!file.try_lock()) return Finished::InUse;
    whole = finish_recording(file, end);
  }
  fs::remove(path + std::string(Tail::suffix));
  return whole ? Finished::Whole : Finished::CutShort;
}

/// Finds what would fail before the program has run, and completes what a killed recorder has left.
void prepare(const std::string &path) {
  const std::string folder = fs::path(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) fail(bad_input, "cannot write in {}: {}", folder, std::strerror(errno));
  if (fs::exists(path)) File(path, O_RDWR).close();
  for (const std::string &old : unfinished_recordings(path))
    require(finish(old, {0, SIGKILL}) != Finished::InUse, bad_input, "another program is being recorded into {}", old);
}

volatile sig_atomic_t child = 0;

/// The terminal signals the whole group, so only what was sent to this process is passed on.
void forward(int signal, siginfo_t *origin, void *) {
  if (child > 0 && origin->si_code <= 0) kill(child, signal);
}

/// Gives the error of a command that cannot be started.
int spawn(std::vector<std::string> &command) {
  std::vector<char *> arguments(command.size() + 1);
  for (size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  pid_t started = 0;
  if (const int error = posix_spawnp(&started, arguments[0], nullptr, nullptr, arguments.data(), environ)) return error;
  child = started;
  struct sigaction action{};
  action.sa_sigaction = forward;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaction(signal, &action, nullptr);
  return 0;
}

End await_child() {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  child = 0;
  return WIFSIGNALED(status) ? End{0, static_cast<uint32_t>(WTERMSIG(status))}
                             : End{static_cast<uint32_t>(WEXITSTATUS(status))};
}

bool has_launch(const std::string &path) {
  Reader reader(path);
  while (const auto record = reader.next())
    if (std::holds_alternative<Launch>(*record)) return true;
  return false;
}

/// A script may run something like clinfo first. The name that was asked for goes to a process that launches kernels.
void give_name_to_first_with_launches(const std::vector<std::string> &paths) {
  const auto first = std::ranges::find_if(paths, has_launch);
  if (first != paths.end() && first != paths.begin())
    renameat2(AT_FDCWD, first->c_str(), AT_FDCWD, paths[0].c_str(), RENAME_EXCHANGE);
}

void report_nothing(const std::string &path, const End &end) {
  warn("nothing was recorded: the program made no OpenCL objects, or its ICD loader is too old to know OPENCL_LAYERS");
  auto file = File::create_new(path);
  if (!file) return warn("{} is left as it was", path);
  Writer writer(std::move(*file));
  writer.write(end);
  writer.flush();
}

/// Is false if a recording is not whole.
bool finish_all(const std::string &path, const End &end) {
  const std::vector<std::string> paths = unfinished_recordings(path);
  if (paths.empty()) report_nothing(path, end);
  bool whole = true, running = false;
  for (const std::string &recording : paths) {
    const Finished finished = finish(recording, end);
    if (finished == Finished::CutShort) warn("{} is incomplete", recording);
    if (finished == Finished::InUse) warn("a process still runs, and goes on recording into {}", recording);
    if (recording != path) warn("another process is recorded in {}", recording);
    whole &= finished != Finished::CutShort;
    running |= finished == Finished::InUse;
  }
  if (whole && !running && paths.size() > 1) give_name_to_first_with_launches(paths);
  if (whole && end.signal && !paths.empty())
    warn("the program was ended by {}; {} holds all up to then", signal_name(end.signal), path);
  return whole;
}

} // namespace

int record_command(RecordRequest request, std::vector<std::string> command) {
  request.path = fs::absolute(request.path);
  prepare(request.path);
  request.put_in_environment();
  // The last layer is the first to get a call.
  const char *others = std::getenv("OPENCL_LAYERS");
  const std::string layer = installed_file("librunnel-record.so"), before = others ? others : "";
  if (before.find(layer) == std::string::npos)
    setenv("OPENCL_LAYERS", (before.empty() ? layer : before + ':' + layer).c_str(), 1);

  if (const int error = spawn(command)) {
    warn("cannot run {}: {}", command[0], std::strerror(error));
    return error == ENOENT ? 127 : 126;
  }
  const End end = await_child();
  const bool whole = finish_all(request.path, end);
  const int status = end.signal ? 128 + end.signal : end.status;
  return status || whole ? status : 1;
}

} // namespace runnel::capture
