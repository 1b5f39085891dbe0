#include "capture/format/tail.h"

#include <cstring>

namespace runnel::capture {

std::optional<std::string> read_tail(const File &recording, uint64_t blocks) {
  const auto bytes = read_file(recording.path() + std::string(Tail::suffix), sizeof(Tail));
  if (!bytes || bytes->size() != sizeof(Tail)) return std::nullopt;
  const auto tail = std::make_unique<Tail>();
  std::memcpy(static_cast<void *>(tail.get()), bytes->data(), sizeof(Tail));
  if (tail->magic != Tail::expected_magic || tail->inode != recording.inode() || tail->failed ||
      tail->used > sizeof tail->records)
    return std::nullopt;
  if (tail->blocks == blocks) return std::string(tail->records, tail->used);
  // The process may have died between writing these records as a block and noting that it had.
  if (tail->blocks + 1 == blocks) return "";
  return std::nullopt;
}

} // namespace runnel::capture
