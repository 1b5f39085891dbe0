#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace runnel::builtins {

/// Many small bitcode modules behind an index of their symbols, so that a build parses only what it calls.
/// The bytes are a 32-bit count, that many entries sorted by name, then the names and modules. They never outlive
/// the build that made them.
class Archive {
public:
  struct Range {
    uint32_t offset;
    uint32_t size;
  };
  struct Entry {
    Range name;
    Range module;
  };

  /// `bytes` is aligned for an Entry.
  explicit Archive(const char *bytes) : bytes_(bytes) {}

  std::span<const Entry> entries() const {
    uint32_t count = 0;
    std::memcpy(&count, bytes_, sizeof count);
    return {reinterpret_cast<const Entry *>(bytes_ + sizeof count), count};
  }
  std::string_view operator[](Range range) const { return {bytes_ + range.offset, range.size}; }

private:
  const char *bytes_;
};

} // namespace runnel::builtins
