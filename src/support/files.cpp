#include "support/files.h"

#include "support/error.h"
#include "support/system.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <chrono>

namespace runnel {
namespace fs = std::filesystem;

std::optional<std::string> Descriptor::read_all(uint64_t size) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(number_, bytes.data() + done, size - done));
    if (count <= 0) return std::nullopt;
    done += count;
  }
  return bytes;
}

bool Descriptor::write_all(std::string_view bytes) const {
  struct stat status{};
  if (fstat(number_, &status) != 0) return false;
  if (!within_size_limit(status.st_size + bytes.size())) {
    errno = EFBIG;
    return false;
  }
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
    if (count <= 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool within_size_limit(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

std::optional<std::string> read_file(const std::string &path, uint64_t limit) {
  // Looked at first, since even to open a device or a pipe has effects.
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (fstat(file.number(), &status) != 0 || static_cast<uint64_t>(status.st_size) > limit) return std::nullopt;
  return file.read_all(status.st_size);
}

std::string draft_name(const std::string &path) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return fmt::format("{}.{}-{:x}.tmp", path, thread_id(), now);
}

void replace_file(const std::string &path, std::string_view bytes) {
  const std::string draft = draft_name(path);
  struct stat old{};
  const mode_t mode = stat(path.c_str(), &old) == 0 ? old.st_mode & 0666 : 0644;
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (file.is_open() && file.write_all(bytes) && rename(draft.c_str(), path.c_str()) == 0) return;
  const int reason = errno;
  if (file.is_open()) unlink(draft.c_str());
  fail(CL_INVALID_VALUE, "cannot write {}: {}", path, std::generic_category().message(reason));
}

void create_private_directories(const fs::path &path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno != ENOENT || !path.has_relative_path()) return;
  create_private_directories(path.parent_path());
  mkdir(path.c_str(), 0700);
}

fs::path cache_home() {
  const char *chosen = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
  if (chosen && chosen[0] == '/') return chosen;
  return home && home[0] == '/' ? fs::path(home) / ".cache" : fs::path();
}

std::string installed_file(std::string_view name) {
  const fs::path path = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / name;
  require(fs::exists(path), CL_INVALID_VALUE, "a part of Runnel is missing: {}", path.c_str());
  return path;
}

ScratchFolder::ScratchFolder() {
  const char *chosen = secure_getenv("TMPDIR");
  const fs::path parent = fs::absolute(chosen && *chosen ? chosen : "/tmp");
  std::string pattern = parent / "runnel-XXXXXX";
  if (!mkdtemp(pattern.data()))
    fail(CL_INVALID_VALUE, "cannot make a temporary folder in {}: {}; set TMPDIR to another", parent.c_str(),
         std::generic_category().message(errno));
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace runnel
