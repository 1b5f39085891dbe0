#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace runnel::capture {

/// An open regular file. Failures throw, with its name and the system's reason.
class File {
public:
  /// `flags` are those of open().
  File(std::string path, int flags);
  /// Gives nothing if the name is taken.
  static std::optional<File> create_new(const std::string &path);
  File(File &&other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~File() { close(); }

  const std::string &path() const { return path_; }
  int descriptor() const { return descriptor_; }
  uint64_t size() const;

  /// Is false if the file ends too soon.
  bool read(uint64_t offset, char *bytes, size_t size) const;
  /// Refuses to pass the process's limit on file size, where write() would raise SIGXFSZ.
  void write(uint64_t offset, std::string_view bytes) const;
  void resize(uint64_t size) const;
  /// Is false while another process has it locked.
  bool try_lock() const;
  void close();

private:
  File() = default;
  [[noreturn]] void fail_to(const char *verb) const;

  std::string path_;
  int descriptor_ = -1;
};

/// Gives nothing for what is not a readable regular file of at most `limit` bytes.
std::optional<std::string> read_file(const std::string &path, uint64_t limit);
/// Readers see the old file or the whole new one.
void replace_file(const std::string &path, std::string_view bytes);

/// A new private folder that goes with this object.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder();
  const std::filesystem::path &path() const { return path_; }

private:
  std::filesystem::path path_;
};

/// A file that is installed beside the driver. Throws if it is missing.
std::string installed_file(const char *name);

/// Text from a recording or a driver, without the control characters that would command a terminal.
std::string printable(std::string_view text);

} // namespace runnel::capture
