#pragma once

#include "devices/check/shadow/race_detector.h"
#include "runtime/command.h"

#include <deque>

namespace runnel::check {

/// The keys of local memory, which no other command can reach, start here.
inline constexpr ByteKey first_local_key = ByteKey{1} << 63;

/// An object as one launch finds it.
struct LiveObject {
  enum class Storage : uint8_t { None, Private, Local, Variable, Buffer, Image, Svm, System };

  Storage storage = Storage::None;
  bool tracks_races = false;
  bool tracks_writes = false; ///< Some of its block has not been written.
  Origin origin = unknown_origin;
  ObjectRecord record;
  uint64_t size = 0;
  ByteKey key = 0;
  RaceDetector::Cursor cursor;
  std::shared_ptr<Block> block;
  std::vector<Origin> local_shadow;
  cl_mem_flags flags = 0;
  bool is_freed = false;
  std::vector<MappedSpan> mapped;
  const void *argument_value = nullptr;
  /// Arguments whose writes it must not touch, because one of the two is `restrict`.
  std::vector<const LiveObject *> rivals;
  std::vector<uint16_t>
      writers; ///< If it is a rival: for each byte that it has written, one more than the site's slot.

  bool overlaps(const LiveObject &other) const { return other.key < key + size && key < other.key + other.size; }
  bool is_local() const { return storage == Storage::Local; }
  bool is_global() const { return storage > Storage::Local; }
};

/// The objects of a kernel's map, and after them those that its pointers turn out to lead to.
class LaunchObjects {
public:
  /// `program` tells one program's variables from another's.
  LaunchObjects(const KernelMap &map, const compiler::KernelInfo &kernel, const Launch &launch, const void *program,
                bool tracks_all);

  /// While several threads run the launch, only under `mutex`.
  LiveObject &operator[](uint64_t id) { return id < fixed_.size() ? fixed_[id] : found_[id - fixed_.size()]; }
  const LiveObject &fixed(uint64_t id) const { return fixed_[id]; }
  size_t size() const { return fixed_.size() + found_.size(); }
  std::span<const ObjectRecord> records() const { return records_; }
  /// See Needs::is_general.
  bool need_general_code() const;
  /// The object that holds the address, which is object 0 if the address is no memory at all.
  const ObjectRecord &find(uintptr_t address);
  /// Makes all local memory uninitialised.
  void begin_group();

  std::mutex mutex;

private:
  void bind_argument(LiveObject &object, const compiler::ArgumentInfo &argument, uint64_t value, const Memory *memory);
  void find_rivals(const KernelMap &map, const compiler::KernelInfo &kernel);
  void choose_tracked(const KernelMap &map, bool tracks_all);

  const ObjectRecord &nearest_argument(uintptr_t address) const;

  std::vector<LiveObject> fixed_;
  bool may_use_host_memory_;
  std::deque<LiveObject> found_;
  std::vector<ObjectRecord> records_;
  std::vector<LiveObject *> locals_, allocated_;
  std::map<uintptr_t, const ObjectRecord *> found_by_address_;
};

} // namespace runnel::check
