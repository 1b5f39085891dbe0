#include "capture/format/blocks.h"

#include "capture/format/codec.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <bit>
#include <random>

namespace runnel::capture {
namespace {

static_assert(std::endian::native == std::endian::little, "headers are copied as they lie in memory");

constexpr std::string_view magic = "RUNNELRC";
constexpr size_t checksum_size = 8;
using HeaderFields = std::array<uint32_t, 3>;

constexpr int usual_level = 1;
/// Finds long repeats only, at several times the speed.
constexpr int level_for_noise = -20;
constexpr size_t probe_size = 4096;

/// The seed makes a block fail in any other place or file.
uint64_t checksum(std::string_view block, uint64_t seed) { return hash64(block.substr(checksum_size), seed); }

} // namespace

uint64_t hash64(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Hash128 hash128(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

void write_file_header(const File &file) {
  std::random_device random;
  const HeaderFields fields{format_version, random(), random()};
  file.write(0, std::string(magic).append(reinterpret_cast<const char *>(fields.data()), sizeof fields));
}

uint64_t identity_of(const File &file) {
  uint64_t identity = 0;
  file.read(first_block - sizeof identity, reinterpret_cast<char *>(&identity), sizeof identity);
  return identity;
}

void check_file_header(const File &file) {
  char header[first_block];
  require(file.read(0, header, sizeof header), bad_input, "{} is too short to be a Runnel recording", file.path());
  require(std::string_view(header, magic.size()) == magic, bad_input, "{} is not a Runnel recording", file.path());
  uint32_t version = 0;
  std::memcpy(&version, header + magic.size(), sizeof version);
  require(version == format_version, bad_input,
          "{} is a recording of version {}, and this Runnel reads version {}: it is damaged, or needs a newer Runnel",
          file.path(), version, format_version);
}

BlockWriter::BlockWriter(const File &file, uint64_t end)
    : file_(file), identity_(identity_of(file)), end_(end), context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

size_t BlockWriter::compress(std::string_view bytes, int level) {
  const size_t bound = ZSTD_compressBound(bytes.size());
  if (stored_.size() < Block::header_size + bound) stored_.resize(Block::header_size + bound);
  const size_t size =
      ZSTD_compressCCtx(context_.get(), &stored_[Block::header_size], bound, bytes.data(), bytes.size(), level);
  require(!ZSTD_isError(size), bad_input, "cannot compress: {}", ZSTD_getErrorName(size));
  return size;
}

uint64_t BlockWriter::append(BlockKind kind, std::string_view bytes) {
  require(bytes.size() <= largest_block, bad_input, "a record of {} bytes is too large", bytes.size());
  const bool noise = kind == BlockKind::Data && bytes.size() >= 8 * probe_size &&
                     compress(bytes.substr(bytes.size() / 2, probe_size), usual_level) > probe_size * 7 / 8;
  const size_t size = compress(bytes, noise ? level_for_noise : usual_level);
  const HeaderFields fields{static_cast<uint32_t>(kind), static_cast<uint32_t>(bytes.size()),
                            static_cast<uint32_t>(size)};
  std::memcpy(&stored_[checksum_size], fields.data(), sizeof fields);
  const std::string_view block(stored_.data(), Block::header_size + size);
  const uint64_t sum = checksum(block, identity_ + end_);
  std::memcpy(stored_.data(), &sum, sizeof sum);
  file_.write(end_, block);
  return std::exchange(end_, end_ + block.size());
}

BlockReader::BlockReader(const File &file)
    : file_(file), identity_(identity_of(file)), size_(file.size()), context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::optional<Block> BlockReader::find(uint64_t offset) const {
  HeaderFields fields{};
  if (offset >= size_ || !file_.read(offset + checksum_size, reinterpret_cast<char *>(fields.data()), sizeof fields))
    return std::nullopt;
  const Block block{offset, static_cast<BlockKind>(fields[0]), fields[1], fields[2]};
  require(block.kind == BlockKind::Records || block.kind == BlockKind::Data, bad_input,
          "the block at byte {} has the unknown kind {}", offset, fields[0]);
  const size_t limit = block.kind == BlockKind::Data ? chunk_size : largest_block;
  require(block.plain_size <= limit && block.stored_size <= limit + limit / 64, bad_input,
          "the block at byte {} claims {} bytes, and the limit is {}", offset,
          std::max(block.plain_size, block.stored_size), limit);
  if (block.end() > size_) return std::nullopt;
  return block;
}

void BlockReader::verify(const Block &block) {
  stored_.resize(Block::header_size + block.stored_size);
  require(file_.read(block.offset, stored_.data(), stored_.size()), bad_input, "it shrank while it was being read");
  uint64_t sum = 0;
  std::memcpy(&sum, stored_.data(), sizeof sum);
  require(sum == checksum(stored_, identity_ + block.offset), bad_input, "the block at byte {} fails its checksum",
          block.offset);
}

void BlockReader::unpack(const Block &block, char *plain) {
  verify(block);
  const size_t size = ZSTD_decompressDCtx(context_.get(), plain, block.plain_size, stored_.data() + Block::header_size,
                                          block.stored_size);
  require(size == block.plain_size, bad_input, "the block at byte {} does not unpack to the {} bytes that it claims",
          block.offset, block.plain_size);
}

} // namespace runnel::capture
