#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unistd.h>

namespace runnel::compiler {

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
  /// Refuses to pass the process's limit on file size, where write() would raise SIGXFSZ.
  bool write_all(std::string_view bytes) const;

private:
  int number_;
};

/// Readers see the old file or the whole new one. On failure, errno says why.
bool replace_file(const std::string &path, std::string_view bytes);

} // namespace runnel::compiler
