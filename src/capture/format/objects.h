#pragma once

#include "capture/format/codec.h"

#include <unordered_map>
#include <unordered_set>

namespace runnel::capture {

/// What is alive at one point of a recording. Records that pass through here name only live objects of the right
/// kind, and stay within their bounds.
class Objects {
public:
  /// Throws if the record breaks a rule. `footprint` is the memory that it takes.
  void accept(const Record &record, size_t footprint);

  template <class T> const T &get(Id id) const {
    const auto found = live_.find(id);
    const T *object = found == live_.end() ? nullptr : std::get_if<T>(&found->second.record);
    require(object, bad_input, "a record names object {}, which is missing or of another kind", id);
    return *object;
  }

private:
  struct Entry {
    Record record;
    size_t footprint;
    Id needs;
    size_t needed_by = 0;
  };
  void claim(Id id, size_t footprint);
  void add(Id id, const Record &record, size_t footprint, Id needs = 0);
  void release(Id id);
  void check(const Memory &memory) const;
  void check(const Launch &launch) const;
  void check(const Copy &copy) const;
  void check(const Fill &fill) const;
  void check_events(const std::vector<Id> &events) const;
  void enter(const Order &order);
  /// Gives its packed size.
  uint64_t check(const Region &region) const;

  std::unordered_map<Id, Entry> live_;
  std::unordered_set<Id> events_;
  size_t footprint_ = 0;
};

} // namespace runnel::capture
