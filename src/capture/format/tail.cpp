#include "capture/format/tail.h"

#include "capture/format/codec.h"
#include "support/files.h"

namespace runnel::capture {
namespace {

std::string verified_records(const Tail &tail) {
  require(Tail::used(tail.state) <= sizeof tail.records, bad_input, "its tail claims too many bytes");
  std::string records(tail.records, Tail::used(tail.state)), body;
  uint64_t state = 0;
  for (Decoder decoder(records, 0); !decoder.rest().empty();) {
    const std::string_view from = decoder.rest();
    decoder.number();
    decoder.get(body);
    state = Tail::state_after(state, from.substr(0, from.size() - decoder.rest().size()));
  }
  require(state == tail.state, bad_input, "its tail fails its checksum");
  return records;
}

} // namespace

std::optional<std::string> read_tail(const File &recording, uint64_t blocks) {
  const auto bytes = read_file(recording.path() + std::string(Tail::suffix), sizeof(Tail));
  if (!bytes || bytes->size() != sizeof(Tail)) return std::nullopt;
  const auto tail = std::make_unique<Tail>();
  std::memcpy(static_cast<void *>(tail.get()), bytes->data(), sizeof(Tail));
  if (tail->magic != Tail::expected_magic || tail->identity != identity_of(recording) || tail->failed)
    return std::nullopt;
  if (tail->blocks == blocks) return verified_records(*tail);
  // The process may have died between writing these records as a block and noting that it had.
  if (tail->blocks + 1 == blocks) return "";
  return std::nullopt;
}

} // namespace runnel::capture
