#pragma once

#include "capture/format/blocks.h"
#include "capture/format/objects.h"

#include <map>
#include <set>

namespace runnel::capture {

/// Reads a recording from first record to last, in bounded memory, and trusts nothing in it.
class Reader {
public:
  /// With `thorough` it also verifies the data blocks that it passes.
  explicit Reader(const std::string &path, bool thorough = false);
  Reader(const Reader &) = delete;

  /// Gives nothing after the last whole record, and throws at a damaged one.
  std::optional<Record> next();
  /// Once `next` has given nothing: whether records were lost at the end.
  bool cut_short() const { return !ended_ && !has_tail_; }
  /// As they are after the latest record.
  const Objects &objects() const { return objects_; }

  std::string load(const Data &data);
  /// The same program, with its sources in it.
  Program load(Program program);

private:
  std::optional<Record> decode();
  bool read_block();
  [[noreturn]] void report_damage(const Error &error) const;

  File file_;
  BlockReader blocks_;
  bool thorough_;
  uint64_t offset_ = first_block, record_blocks_ = 0;
  std::string block_;
  std::string_view rest_;
  bool ended_ = false, has_tail_ = false;
  Objects objects_;
};

/// What a first pass over a recording shows.
struct Survey {
  std::string path;
  Device device; ///< The first that it used.
  uint64_t launches = 0;
  std::map<uint64_t, cl_int> refused;                ///< Launches, with their errors.
  std::map<Id, std::optional<cl_int>> failed_builds; ///< Without an error where the build never ended.
  uint64_t unfinished_launch = 0;                    ///< One that was running when the program ended.
  std::vector<std::string> gaps;
  std::optional<End> end;
  bool cut_short = false;

  Survey(std::string recording, bool thorough);
  /// The signal of a fault that ended the recorded command, or 0.
  int fault() const;
  /// Throws if it was cut short. Tools first do what they can with the part that is left.
  void require_whole() const;
};

} // namespace runnel::capture
