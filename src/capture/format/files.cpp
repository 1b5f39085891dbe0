#include "capture/format/files.h"

#include "capture/format/codec.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace runnel::capture {
namespace {

struct stat status_of(int descriptor) {
  struct stat status{};
  fstat(descriptor, &status);
  return status;
}

bool within_size_limit(uint64_t size) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
}

} // namespace

File::File(std::string path, int flags) : path_(std::move(path)) {
  descriptor_ = open(path_.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor_ < 0) fail_to("open");
  if (S_ISREG(status_of(descriptor_).st_mode)) return;
  close();
  fail(bad_input, "{} is not a regular file", path_);
}

std::optional<File> File::create_new(const std::string &path) {
  File file;
  file.path_ = path;
  file.descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file.descriptor_ >= 0) return file;
  if (errno != EEXIST) file.fail_to("create");
  return std::nullopt;
}

void File::fail_to(const char *verb) const { fail(bad_input, "cannot {} {}: {}", verb, path_, std::strerror(errno)); }

uint64_t File::size() const { return status_of(descriptor_).st_size; }

bool File::read(uint64_t offset, char *bytes, size_t size) const {
  for (size_t done = 0; done < size;) {
    const ssize_t count = pread(descriptor_, bytes + done, size - done, offset + done);
    if (count == 0) return false;
    if (count < 0 && errno != EINTR) fail_to("read");
    if (count > 0) done += count;
  }
  return true;
}

void File::write(uint64_t offset, std::string_view bytes) const {
  errno = EFBIG;
  if (!within_size_limit(offset + bytes.size())) fail_to("write");
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
    if (count < 0 && errno != EINTR) fail_to("write");
    if (count > 0) done += count;
  }
}

void File::resize(uint64_t size) const {
  if (ftruncate(descriptor_, size) != 0) fail_to("resize");
}

bool File::try_lock() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

void File::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

std::optional<std::string> read_file(const std::string &path, uint64_t limit) try {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  const File file(path, O_RDONLY);
  const uint64_t size = file.size();
  if (size > limit) return std::nullopt;
  std::string bytes(size, '\0');
  if (!file.read(0, bytes.data(), size)) return std::nullopt;
  return bytes;
} catch (const Error &) {
  return std::nullopt;
}

void replace_file(const std::string &path, std::string_view bytes) {
  const std::string draft = fmt::format("{}.{}.part", path, gettid());
  try {
    File(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW).write(0, bytes);
    std::filesystem::rename(draft, path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::absolute(std::filesystem::temp_directory_path()) / "runnel-XXXXXX";
  if (!mkdtemp(pattern.data())) fail(bad_input, "cannot create {}: {}", pattern, std::strerror(errno));
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string installed_file(const char *name) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / name;
  require(std::filesystem::exists(path), bad_input, "a part of Runnel is missing: {}", path.string());
  return path;
}

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char &c : shown)
    if ((static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') || c == 0x7f) c = '?';
  return shown;
}

} // namespace runnel::capture
