// The container: a header, then compressed blocks that each carry a checksum.
#pragma once

#include "capture/format/file.h"

#include <array>
#include <memory>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace runnel::capture {

constexpr uint32_t format_version = 1;
constexpr uint64_t first_block = 20;
/// What each data block holds, except the last of its Data.
constexpr size_t chunk_size = size_t{128} << 10;
constexpr size_t largest_block = size_t{16} << 20;

uint64_t hash64(std::string_view bytes, uint64_t seed = 0);
using Hash128 = std::array<uint64_t, 2>;
Hash128 hash128(std::string_view bytes);

/// Gives the recording a new identity.
void write_file_header(const File &file);
/// A random number that ties the blocks and the tail to their recording.
uint64_t identity_of(const File &file);
/// Throws unless this is a recording of a known version.
void check_file_header(const File &file);

enum class BlockKind : uint32_t { Records = 1, Data = 2 };

struct Block {
  static constexpr size_t header_size = 20;
  uint64_t offset;
  BlockKind kind;
  uint32_t plain_size, stored_size;
  uint64_t end() const { return offset + header_size + stored_size; }
};

class BlockWriter {
public:
  BlockWriter(const File &file, uint64_t end);
  /// Gives the block's offset.
  uint64_t append(BlockKind kind, std::string_view bytes);

private:
  size_t compress(std::string_view bytes, int level);

  const File &file_;
  uint64_t identity_, end_;
  std::string stored_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s *)> context_;
};

class BlockReader {
public:
  explicit BlockReader(const File &file);
  /// Gives nothing if the file ends before the block does.
  std::optional<Block> find(uint64_t offset) const;
  void verify(const Block &block);
  /// Verifies it too. `plain` must have room for its plain size.
  void unpack(const Block &block, char *plain);
  uint64_t file_size() const { return size_; }

private:
  const File &file_;
  uint64_t identity_, size_;
  std::string stored_;
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s *)> context_;
};

} // namespace runnel::capture
