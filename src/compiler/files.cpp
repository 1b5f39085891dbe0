#include "compiler/files.h"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace runnel::compiler {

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
  rlimit limit{};
  struct stat status{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
      (fstat(number_, &status) != 0 || status.st_size + bytes.size() > limit.rlim_cur)) {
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

bool replace_file(const std::string &path, std::string_view bytes) {
  static std::atomic<unsigned> serial_number;
  const std::string draft = fmt::format("{}.{}-{}.tmp", path, getpid(), serial_number++);
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!file.is_open()) return false;
  if (file.write_all(bytes) && rename(draft.c_str(), path.c_str()) == 0) return true;
  const int reason = errno;
  unlink(draft.c_str());
  errno = reason;
  return false;
}

} // namespace runnel::compiler
