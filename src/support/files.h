#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace runnel {

/// Owns a file descriptor, or holds the -1 of a failed open.
class Descriptor {
public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  /// Fails unless that many bytes are there.
  std::optional<std::string> read_all(uint64_t size) const;
  /// On failure, errno says why.
  bool write_all(std::string_view bytes) const;

private:
  int number_;
};

/// Whether the process may have a file of this size. A write past its limit would raise SIGXFSZ.
bool within_size_limit(uint64_t size);

/// Gives nothing for what is not a readable regular file of at most `limit` bytes.
std::optional<std::string> read_file(const std::string &path, uint64_t limit);

/// A name beside `path` for one writer. It holds the time, since containers and a cluster's machines share process ids.
std::string draft_name(const std::string &path);
/// Readers see the old file or the whole new one. Throws Error.
void replace_file(const std::string &path, std::string_view bytes);

/// Makes what is missing of the path, for this user alone. A failure shows when the folder is used.
void create_private_directories(const std::filesystem::path &path);
/// $XDG_CACHE_HOME or its default. Empty if the process has no home.
std::filesystem::path cache_home();

/// A file in the lib folder beside the folder of the running tool. Throws Error if it is missing.
std::string installed_file(std::string_view name);

/// A new private folder that goes with this object. Throws Error.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder();
  const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
};

} // namespace runnel
