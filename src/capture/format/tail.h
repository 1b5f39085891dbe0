#pragma once

#include "capture/format/blocks.h"

#include <atomic>

namespace runnel::capture {

/// The newest records of a process, which do not yet fill a block. They lie in a mapped file beside the recording, so
/// they cost no system call and survive any death of the process.
struct Tail {
  static constexpr std::string_view suffix = ".runnel-tail";
  static constexpr std::array<char, 8> expected_magic{'R', 'U', 'N', 'N', 'E', 'L', 'T', '1'};

  std::array<char, 8> magic;
  uint64_t identity;            ///< Of the recording.
  std::atomic<uint64_t> blocks; ///< Of records, that come before these.
  std::atomic<uint64_t> state;  ///< The bytes used, and above them their checksum, so that one store changes both.
  std::atomic<uint64_t> failed; ///< The recorder could not go on.
  char records[(size_t{64} << 10) - 40];

  static uint32_t used(uint64_t state) { return static_cast<uint32_t>(state); }
  static uint64_t state_after(uint64_t state, std::string_view record) {
    return hash64(record, state) << 32 | (used(state) + record.size());
  }
};

/// The records that follow a recording's first `blocks` blocks of records. Gives nothing if it has no tail, or if its
/// recorder failed. Throws if the tail is damaged.
std::optional<std::string> read_tail(const File &recording, uint64_t blocks);

} // namespace runnel::capture
