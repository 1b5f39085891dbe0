#include "capture/record/session.h"

#include "capture/format/reader.h"
#include "capture/format/writer.h"
#include "support/child.h"
#include "support/files.h"
#include "support/log.h"
#include "support/rank.h"
#include "support/system.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>

namespace runnel::capture {
namespace {

namespace fs = std::filesystem;

/// Whether `name` is `base`, or that and a process id.
bool is_process_of(std::string_view name, std::string_view base) {
  const size_t own = base.size();
  return name.starts_with(base) &&
         (name.size() == own || (name[own] == '.' && name.find_first_not_of("0123456789-", own + 1) == name.npos));
}

/// The rank that this process has started, if `name` is the recording of it or of one of its processes.
std::optional<unsigned> rank_of(const std::string &name, const std::string &path) {
  const std::string base = name.substr(0, name.find('.', path.size() + 1));
  return !this_rank() && is_process_of(name, base) ? rank_in_name(base, path) : std::nullopt;
}

/// The recordings that have a tail and were made under this name.
std::vector<std::string> unfinished_recordings(const fs::path &path) {
  std::vector<std::string> found;
  for (const auto &entry : fs::directory_iterator(path.parent_path())) {
    // Spelt as `path` is, which may have doubled slashes.
    std::string name = fs::path(path).replace_filename(entry.path().filename());
    if (!name.ends_with(Tail::suffix)) continue;
    name.resize(name.size() - Tail::suffix.size());
    if (is_process_of(name, path.native()) || rank_of(name, path)) found.push_back(name);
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
void prepare(const std::string &path, const std::vector<std::string> &command) {
  const std::string folder = fs::path(path).parent_path();
  if (access(folder.c_str(), W_OK) != 0) fail(bad_input, "cannot write in {}: {}", folder, std::strerror(errno));
  require_replaceable(path, recording_kind(), command);
  if (fs::is_symlink(path) && rank_in_name(fs::read_symlink(path).native(), fs::path(path).filename().native()))
    fs::remove(path);
  if (fs::exists(path)) File(path, O_RDWR).close();
  for (const std::string &old : unfinished_recordings(path))
    require(finish(old, {0, SIGKILL}) != Finished::InUse, bad_input, "another program is being recorded into {}", old);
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

/// The name that was asked for leads to a recording of this run.
void link_to_first_rank(const std::string &path, const std::string &first) {
  if (fs::is_symlink(path)) return warn("{} is left as it was", path); // The user's own: prepare() has removed ours.
  fs::remove(path);
  fs::create_symlink(fs::path(first).filename(), path);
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
    if (const auto rank = rank_of(recording, path))
      warn("rank {} is recorded in {}", *rank, recording);
    else if (recording != path)
      warn("another process is recorded in {}", recording);
    whole &= finished != Finished::CutShort;
    running |= finished == Finished::InUse;
  }
  if (!paths.empty() && rank_of(paths[0], path)) link_to_first_rank(path, paths[0]);
  std::map<std::optional<unsigned>, std::vector<std::string>> by_rank;
  for (const std::string &recording : paths) by_rank[rank_of(recording, path)].push_back(recording);
  for (const auto &[rank, processes] : by_rank)
    if (whole && !running && processes.size() > 1) give_name_to_first_with_launches(processes);
  if (whole && end.signal && !paths.empty())
    warn("the program was ended by {}; {} holds all up to then", signal_name(end.signal), path);
  return whole;
}

} // namespace

int record_command(RecordRequest request, std::vector<std::string> command) {
  const std::string asked = fs::absolute(request.path);
  request.path = path_for_this_rank(asked);
  if (request.path != asked) warn("recording into {}", request.path);
  prepare(request.path, command);
  request.put_in_environment();
  // The last layer is the first to get a call.
  const char *others = std::getenv("OPENCL_LAYERS");
  const std::string layer = installed_file("librunnel-record.so"), before = others ? others : "";
  if (before.find(layer) == std::string::npos)
    setenv("OPENCL_LAYERS", (before.empty() ? layer : before + ':' + layer).c_str(), 1);

  const Ending ending = run_to_end(std::move(command));
  if (!ending.started) return ending.status;
  const bool whole =
      finish_all(request.path, {static_cast<uint32_t>(ending.status), static_cast<uint32_t>(ending.signal)});
  const int status = ending.as_in_a_shell();
  return status || whole ? status : 1;
}

} // namespace runnel::capture
