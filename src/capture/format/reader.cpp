#include "capture/format/reader.h"

#include "capture/format/tail.h"
#include "support/text.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

namespace runnel::capture {
namespace {

constexpr size_t list_budget = size_t{64} << 20;
/// Later versions may add records from this type on, which a reader can do without.
constexpr uint64_t first_optional_type = 64;
constexpr size_t gap_limit = 20, refusal_limit = size_t{1} << 20;

template <size_t index = 0> Record decode_as(uint64_t type, Decoder &decoder) {
  if constexpr (index == std::variant_size_v<Record>) {
    fail(bad_input, "a record has the unknown type {}", type);
  } else {
    if (type != index + 1) return decode_as<index + 1>(type, decoder);
    Record record(std::in_place_index<index>);
    decoder.get(std::get<index>(record));
    return record;
  }
}

} // namespace

Reader::Reader(const std::string &path, bool thorough) : file_(path, O_RDONLY), blocks_(file_), thorough_(thorough) {
  check_file_header(file_);
}

void Reader::report_damage(const Error &error) const {
  fail(bad_input, "the recording {} is damaged: {}", file_.path(), error.what());
}

bool Reader::read_block() {
  while (const auto block = blocks_.find(offset_)) {
    offset_ = block->end();
    if (block->kind == BlockKind::Data) {
      if (thorough_) blocks_.verify(*block);
      continue;
    }
    block_.resize(block->plain_size);
    blocks_.unpack(*block, block_.data());
    rest_ = block_;
    ++record_blocks_;
    return true;
  }
  auto tail = has_tail_ ? std::nullopt : read_tail(file_, record_blocks_);
  if (!tail) return false;
  has_tail_ = true;
  rest_ = block_ = std::move(*tail);
  return true;
}

std::optional<Record> Reader::decode() {
  Decoder decoder(rest_, list_budget);
  const uint64_t type = decoder.number();
  std::optional<Record> record;
  if (std::string skipped; type >= first_optional_type)
    decoder.get(skipped);
  else
    record = decode_as(type, decoder);
  const size_t footprint = rest_.size() - decoder.rest().size() + list_budget - decoder.budget();
  rest_ = decoder.rest();
  if (record) objects_.accept(*record, footprint);
  return record;
}

std::optional<Record> Reader::next() try {
  while (!ended_ && (!rest_.empty() || read_block())) {
    auto record = rest_.empty() ? std::nullopt : decode();
    if (!record) continue;
    ended_ = std::holds_alternative<End>(*record);
    require(!ended_ || (rest_.empty() && offset_ == blocks_.file_size()), bad_input, "it goes on after its end");
    return record;
  }
  return std::nullopt;
} catch (const Error &error) {
  report_damage(error);
}

std::string Reader::load(const Data &data) try {
  if (data.chunks.empty()) return data.bytes;
  std::string bytes;
  bytes.reserve(data.size);
  for (const uint64_t offset : data.chunks) {
    const auto block = blocks_.find(offset);
    const size_t done = bytes.size(), size = std::min(chunk_size, data.size - done);
    require(block && block->kind == BlockKind::Data && block->plain_size == size, bad_input,
            "the data that should lie at byte {} does not", offset);
    bytes.resize(done + size);
    blocks_.unpack(*block, &bytes[done]);
  }
  return bytes;
} catch (const Error &error) {
  report_damage(error);
}

Program Reader::load(Program program) {
  for_each_data(program, [&](Data &data) { data = Data::of(load(data)); });
  return program;
}

Survey::Survey(std::string recording, bool thorough) : path(std::move(recording)) {
  Reader reader(path, thorough);
  const auto ended = [&](uint64_t launch) {
    if (launch == unfinished_launch) unfinished_launch = 0;
  };
  const Overloaded note{[&](const Device &used) {
                          if (!device.id) device = used;
                        },
                        [&](const Launch &launch) {
                          ++launches;
                          if (launch.awaited) unfinished_launch = launches;
                        },
                        [&](const Results &results) { ended(results.launch); },
                        [&](const Refused &refusal) {
                          require(refused.size() < refusal_limit, bad_input, "{} has too many refused launches", path);
                          if (refusal.launch >= 1 && refusal.launch <= launches)
                            refused[refusal.launch] = static_cast<cl_int>(-refusal.negated_status);
                          ended(refusal.launch);
                        },
                        [&](const Program &program) {
                          require(failed_builds.size() < refusal_limit, bad_input, "{} has too many failed builds",
                                  path);
                          failed_builds[program.id] = std::nullopt;
                        },
                        [&](const BuildStatus &build) {
                          if (!build.negated_status) failed_builds.erase(build.program);
                          if (failed_builds.contains(build.program))
                            failed_builds[build.program] = static_cast<cl_int>(-build.negated_status);
                        },
                        [&](const Gap &gap) {
                          if (gaps.size() < gap_limit) gaps.push_back(printable_name(gap.what.substr(0, 500)));
                        },
                        [&](const End &last) { end = last; },
                        [](const auto &) {}};
  while (const auto record = reader.next()) std::visit(note, *record);
  cut_short = reader.cut_short();
}

int Survey::fault() const {
  if (!end) return 0;
  // A shell in between turns the signal into a status.
  const uint32_t signal = end->signal ? end->signal : end->status - 128;
  constexpr uint32_t faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  return std::ranges::count(faults, signal) ? signal : 0;
}

void Survey::require_whole() const {
  require(!cut_short, bad_input, "the recording {} is truncated: it breaks off after {}", path,
          counted(launches, "launch"));
}

} // namespace runnel::capture
